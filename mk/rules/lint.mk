# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Formatting and static checks, of the whole tree or of FILES (files or folders).

LINT_ROOTS = $(or $(FILES),$(filter-out build,$(wildcard *)) .ci)
LINT_FILES = $(call once,LINT_FILES,find $(LINT_ROOTS) -type f ! -path '*/node_modules/*')
LINT_C = $(filter %.c %.h,$(LINT_FILES))
LINT_KERNEL = $(filter driver/% tests/modules/%,$(LINT_C))
LINT_TIDY = $(filter-out $(LINT_KERNEL),$(filter %.c,$(LINT_C)))
LINT_PYTHON = $(filter-out tests/%,$(filter %.py,$(LINT_FILES)))
LINT_SHELL = $(shell grep -lIE '^(#!/bin/(ba|busybox )?sh|# shellcheck shell=)' \
	/dev/null $(filter-out %.c %.h %.py %.md %.mk,$(LINT_FILES)))

.PHONY: format lint lint-steps lint-format lint-tidy lint-shell lint-python
format:
	@$(if $(LINT_C),clang-format -i $(LINT_C))

lint:
	@tools/install-packages lint board arm64
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-steps

lint-steps: lint-format lint-shell lint-python lint-tidy lint-modules $(LINT_STEPS)

lint-format:
	@$(if $(LINT_C),clang-format --dry-run --Werror $(LINT_C))

lint-shell:
	@$(if $(LINT_SHELL),shellcheck --external-sources $(LINT_SHELL))

lint-python:
	@$(if $(LINT_PYTHON),$(PYTHON) -m mypy --strict --no-error-summary --cache-dir build/lint/mypy \
		--explicit-package-bases $(LINT_PYTHON))

ifneq ($(filter lint-steps lint-tidy,$(MAKECMDGOALS)),)
lint-tidy: $(LINT_TIDY:%=build/lint/%.ok)
-include $(wildcard $(LINT_TIDY:%=build/lint/%.d))
endif

tidy_flags = $(call source_cppflags,$<) $(XML_CPPFLAGS) -std=gnu11 $(WARNINGS)

# The compiler's own pass turns its warnings into errors, and lists the headers.
build/lint/%.c.ok: %.c .clang-tidy | $$(call source_generated,$$*)
	$(call say,TIDY,$<) $(CC) $(tidy_flags) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(tidy_flags) -fno-caret-diagnostics
	@touch $@
