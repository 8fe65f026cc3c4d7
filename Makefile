# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Settings are here, the parts' own needs in mk/*.mk, and the rules in mk/rules/.
# docs/building.md describes the targets and the variables.

VERSION := 0.1.0

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)

# What a fragment in mk/ may append to.
HOST_PKGS := glib-2.0 gio-2.0 gio-unix-2.0 jansson libdw libelf
HOST_CPPFLAGS :=
HOST_LIBS := -liberty -lm
HOST_HEADERS := libiberty/demangle.h
HOST_GENERATED_SRCS :=
HOST_GENERATED :=
GENERATED :=
LINT_STEPS :=
TEST_NEEDS :=
BENCH_NEEDS :=

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDEXPANSION:

.PHONY: all clean
all:

clean:
	rm -rf build

include mk/rules/compile.mk
include $(sort $(wildcard mk/*.mk))
include mk/rules/programs.mk
include mk/rules/lint.mk
include mk/rules/board.mk
include mk/rules/test.mk
include mk/rules/bench.mk
include mk/rules/install.mk
