/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What every fuzzer defines, and what it may use. */
#ifndef GATOR_TESTS_FUZZ_FUZZ_H
#define GATOR_TESTS_FUZZ_FUZZ_H

#include <assert.h>
#include <glib.h>

#include "protocol/env.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Calls fuzz_seed() for each of a few good inputs. */
void fuzz_make_seeds(void);

/* Saves the bytes as a seed, and empties the array for the next. */
void fuzz_seed(GByteArray *seed);

/* These append to a seed. */
void fuzz_add(GByteArray *seed, const void *bytes, size_t size);
void fuzz_add_fixed(GByteArray *seed, uint64_t value, size_t size);
void fuzz_add_packed(GByteArray *seed, const int64_t *values, size_t count);

/* A string literal, without its terminator. */
#define FUZZ_ADD_TEXT(seed, text) fuzz_add(seed, text, sizeof(text) - 1)
#define FUZZ_ADD_PACKED(seed, ...)                              \
	fuzz_add_packed(seed, (const int64_t[]){ __VA_ARGS__ }, \
			sizeof((const int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t))

/* Returns a descriptor from which the bytes can be read, for the caller to close. */
int fuzz_open(const void *bytes, size_t size);

/* Reads every byte, so that the sanitizer checks the range. */
void fuzz_touch(const void *bytes, size_t size);

#endif
