# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The page of `gator report --html` and `gator live`, and the server of that and `gator serve`.

PAGE_LIST := host/web/libraries.txt
PAGE_LIBRARIES := build/gen/web

HOST_HEADERS += civetweb.h
HOST_LIBS += -lcivetweb
HOST_GENERATED_SRCS += build/gen/page.c
LINT_STEPS += lint-page

$(PAGE_LIBRARIES)/unpacked: $(PAGE_LIST)
	$(call say,NPM,$(@D)) tools/fetch-page-libraries $< .cache/npm $(@D) && touch $@

build/gen/page.c: tools/make-page $(PAGE_LIBRARIES)/unpacked $(wildcard host/web/page/*)
	$(call say,GEN) $< $(PAGE_LIST) $(PAGE_LIBRARIES) host/web/page >$@

.PHONY: lint-page
lint-page: $(PAGE_LIBRARIES)/unpacked
	@$(if $(filter host/web/page/%,$(LINT_FILES)),tsc --project host/web/page)

# Installing Debian's Prometheus would start it as a service, so the tests only unpack it.
TEST_NEEDS += build/prometheus
build/prometheus: .cache/prometheus.deb
	$(call say,UNPACK) rm -rf $@ $@.part && dpkg-deb -x $< $@.part && mv $@.part $@

.cache/prometheus.deb:
	$(call say,FETCH) cd $(@D) && apt-get -qq download prometheus && mv prometheus_*.deb $(@F)
