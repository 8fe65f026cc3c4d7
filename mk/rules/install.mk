# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Installation. The manual pages and the completion take their text from the programs' --help.

# The static agents that ssh:// copies to a board: by default, all that there is a compiler for.
INSTALL_AGENTS ?= $(foreach agent,$(AGENTS),\
	$(if $(shell command -v $(call board_toolchain,$(agent))-gcc),$(agent)))
LEFT_OUT = $(filter-out $(INSTALL_AGENTS),$(AGENTS))

TO = $(DESTDIR)$(PREFIX)
DKMS_DIR = $(DESTDIR)/usr/src/gator-$(VERSION)

.PHONY: install install-files install-dkms uninstall
build/man/made: build/gator build/gatord packaging/make-manual
	$(call say,MAN,$(@D)) packaging/make-manual $(@D) $(VERSION) && touch $@

install:
	+@$(MAKE) $(PARALLEL) install-files
	@$(if $(LEFT_OUT),echo 'ssh:// has no agent for: $(LEFT_OUT). docs/installing.md says how to add one.')

install-files: all build/man/made $$(addprefix build/,$$(addsuffix /gatord,$$(INSTALL_AGENTS)))
	install -D -t '$(TO)/bin' build/gator build/gatord
	for agent in $(INSTALL_AGENTS); do \
		install -D -t '$(TO)/lib/gator/agents/'$$agent build/$$agent/gatord || exit; done
	install -D -m 644 -t '$(TO)/include' include/*.h
	install -D -m 644 -t '$(TO)/share/man/man1' build/man/*.1
	install -D -m 644 -t '$(TO)/share/doc/gator' $(wildcard *.md) LICENSE
	install -D -m 644 -t '$(TO)/share/doc/gator/docs' docs/*.md
	install -D -m 644 packaging/completion.bash '$(TO)/share/bash-completion/completions/gator'
	ln -sf gator '$(TO)/share/bash-completion/completions/gatord'

uninstall:
	cd '$(TO)' && rm -rf bin/gator bin/gatord lib/gator share/doc/gator $(wildcard include/*.h) \
		share/man/man1/gator.1 share/man/man1/gatord.1 share/man/man1/gator-*.1 \
		share/bash-completion/completions/gator share/bash-completion/completions/gatord

# DKMS looks only in /usr/src, whatever PREFIX is.
install-dkms:
	mkdir -p '$(DKMS_DIR)'
	cp -r driver protocol driver/Kbuild '$(DKMS_DIR)/'
	sed 's/@VERSION@/$(VERSION)/' packaging/dkms.conf >'$(DKMS_DIR)/dkms.conf'
