/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that the freestanding part of protocol/ needs from its surroundings, so that the same
 * files compile into gator.ko and into user programs.
 */
#ifndef GATOR_PROTOCOL_ENV_H
#define GATOR_PROTOCOL_ENV_H

#ifdef __KERNEL__

#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/types.h>

/* Zeroed memory. May sleep. */
static inline void *gator_alloc(size_t size)
{
	return kvzalloc(size, GFP_KERNEL | __GFP_NOWARN);
}

static inline void gator_free(void *memory)
{
	kvfree(memory);
}

#define gator_load_acquire smp_load_acquire
#define gator_store_release smp_store_release

#else

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void *gator_alloc(size_t size)
{
	return calloc(1, size);
}

static inline void gator_free(void *memory)
{
	free(memory);
}

#define gator_load_acquire(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define gator_store_release(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "gator supports little-endian machines only"
#endif

#define GATOR_NS_PER_MS 1000000ULL
#define GATOR_NS_PER_S 1000000000ULL

#endif
