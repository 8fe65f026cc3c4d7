# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Benchmarks, and the demonstration.

ROUNDS ?= 3
BENCH_NEEDS += build/arm64/bench/timed build/arm64/bench/stream_host build/bench/count_stream

# A C program in bench/ may call protocol/. It is built for this machine, or static for the board.
build/bench/%: build/obj/bench/%.o build/obj/libprotocol.a
	$(call say,LD) $(CC) $(CFLAGS) $(BASE_LDFLAGS) $(LDFLAGS) -o $@ $^ -lz -lm

build/arm64/bench/%: build/static/arm64/bench/%.o build/static/arm64/libprotocol.a
	$(call say,LD) $(call board_toolchain,arm64)-gcc $(BASE_LDFLAGS) -static -s -o $@ $^ \
		-L.cache/libraries/arm64/lib -lz

.PHONY: bench demo
bench:
	@tools/install-packages bench board boot arm64
	+@$(MAKE) $(PARALLEL) all board-arm64 $(BENCH_NEEDS)
	@$(PYTHON) -m bench --rounds $(ROUNDS) $(ONLY)

demo:
	@tools/install-packages demo board boot arm64
	+@$(MAKE) $(PARALLEL) build/gator board-arm64
	@$(PYTHON) -m tools.demo
