/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Stands in for the kernel's header where a unit test includes a file of the module. */
#ifndef GATOR_TESTS_SHIM_LINUX_VMALLOC_H
#define GATOR_TESTS_SHIM_LINUX_VMALLOC_H

#include <stdlib.h>

#define vmalloc_user(size) calloc(1, size)
#define vfree free

#endif
