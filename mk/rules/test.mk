# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Unit tests, and the goals that run the tests.

SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
CHECK_LIBS = $(call once,CHECK_LIBS,$(PKG_CONFIG) --libs check)
UNIT_TESTS := $(patsubst tests/unit/%.c,build/unit/%,$(wildcard tests/unit/test_*.c))

$(eval $(call flavour,build/san,$$(CC),$$(XML_CPPFLAGS) $$(SANITIZE),))

# Any other source in tests/unit/ is a helper, there for the tests that call it.
UNIT_HELPERS := $(filter-out tests/unit/test_%.c tests/unit/main.c,$(call sources_in,tests/unit))
build/san/libhelpers.a: $(UNIT_HELPERS:%.c=build/san/%.o)
	$(call say,AR) rm -f $@; $(AR) qcsT $@ $^

# A test waits only for the folders whose headers it includes, and those that they rest on.
included_folders = $(shell $(CC) -MM -MG -I. $(1) | grep -oE ' (host|daemon|xml)/' | tr -d /)
linked_folders = $(filter $(1),host daemon) $(if $(1),xml) protocol
unit_archives = $(call archives,build/san,helpers $(call linked_folders,$(call included_folders,$(1))))

build/unit/%: build/san/tests/unit/%.o build/san/tests/unit/main.o \
		$$(call unit_archives,tests/unit/$$*.c)
	$(call say,LD) $(CC) $(SANITIZE) $(BASE_LDFLAGS) -o $@ $^ $(CHECK_LIBS) $(ALL_HOST_LIBS)

# The fences that the sanitizer cannot follow order gatord against the kernel, not its threads.
$(eval $(call flavour,build/tsan,$$(CC),$$(XML_CPPFLAGS) -O1 -g -fsanitize=thread -Wno-tsan,))
TEST_NEEDS += build/tsan/gatord

build/tsan/gatord: build/tsan/daemon/main.o $(call archives,build/tsan,daemon xml protocol)
	$(call say,LD) $(CC) -fsanitize=thread $(BASE_LDFLAGS) -o $@ $^ $(XML_LIBS) -lm

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS)

# A test need not declare test_suite().
build/san/tests/unit/test_%.o: WARNINGS += -Wno-missing-prototypes
build/lint/tests/unit/test_%.c.ok: WARNINGS += -Wno-missing-prototypes

# A test that includes from driver/ finds stand-ins for the kernel's headers in tests/shim/.
DRIVER_TESTS := $(shell grep -l '^.include "driver/' /dev/null $(call sources_in,tests/unit))
$(DRIVER_TESTS:%.c=build/san/%.o) $(DRIVER_TESTS:%=build/lint/%.ok): BASE_CPPFLAGS += -Itests/shim

empty :=
comma := ,
DEBUG_KERNEL_TESTS ?= $(patsubst %,tests/board/test_%.py,module_stress gatorfs pmu trace unwind) \
	-m 'not exact and not lengthy'
TEST_BOARDS := arm64 arm64-rt armhf

# $(call run_tests,BOARDS,GOALS,PYTEST-ARGUMENTS). Building first leaves the workers only tests.
define run_tests
@tools/install-packages test board boot $(foreach board,$(1),boot-$(board) $(call board_agent,$(board)))
+@$(MAKE) $(PARALLEL) all $(2) $(1:%=board-%)
@$(PYTHON) -m pytest -q -n $(JOBS) --dist loadfile --boards $(subst $(empty) ,$(comma),$(1)) \
	$(3) $(PYTEST_ARGS)
endef

.PHONY: test test-boards test-debug-kernel
test:
	$(call run_tests,$(TEST_BOARDS),unit-tests $(TEST_NEEDS),--brief)

test-boards:
	$(call run_tests,$(BOARDS),,tests/board)

test-debug-kernel:
	@tools/install-packages debug-kernel
	$(call run_tests,arm64-debug,,$(DEBUG_KERNEL_TESTS))
