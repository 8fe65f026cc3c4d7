/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Every test of the kernel's version. The build includes this file by force, and the rest of the
 * module is written for the newest kernel.
 */
#ifndef GATOR_DRIVER_COMPAT_COMPAT_H
#define GATOR_DRIVER_COMPAT_COMPAT_H

#include <linux/version.h>

#define KERNEL_BEFORE(major, minor) (LINUX_VERSION_CODE < KERNEL_VERSION(major, minor, 0))

#if KERNEL_BEFORE(5, 4)
#error "gator.ko needs Linux 5.4 or later; gatord --source perf works without it"
#endif

#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/vmstat.h>

#if KERNEL_BEFORE(5, 7)
#define cpu_latency_qos_add_request(request, value) \
	pm_qos_add_request(request, PM_QOS_CPU_DMA_LATENCY, value)
#define cpu_latency_qos_remove_request pm_qos_remove_request
#endif

#if KERNEL_BEFORE(5, 8)
#define mmap_read_lock(mm) down_read(&(mm)->mmap_sem)
#define mmap_read_unlock(mm) up_read(&(mm)->mmap_sem)
#define copy_from_kernel_nofault probe_kernel_read
#endif

#if KERNEL_BEFORE(5, 9)
#define global_node_page_state_pages global_node_page_state
#define NR_SLAB_RECLAIMABLE_B NR_SLAB_RECLAIMABLE
#define NR_SLAB_UNRECLAIMABLE_B NR_SLAB_UNRECLAIMABLE
#endif

#ifndef PF_IO_WORKER
#define PF_IO_WORKER 0
#endif

#if KERNEL_BEFORE(5, 14)
#define gator_task_state(task) READ_ONCE((task)->state)
#else
#define gator_task_state(task) READ_ONCE((task)->__state)
#endif

/* What follows `next` among the arguments of the sched_switch tracepoint. */
#if KERNEL_BEFORE(5, 18)
#define GATOR_SWITCH_MORE_ARGUMENTS
#else
#define GATOR_SWITCH_MORE_ARGUMENTS , unsigned int prev_state
#endif

#if KERNEL_BEFORE(6, 1)
#define VMA_ITERATOR(name, mm, address) struct vm_area_struct *name = (mm)->mmap
#define for_each_vma(iterator, vma) for ((vma) = (iterator); (vma); (vma) = (vma)->vm_next)
#endif

#if KERNEL_BEFORE(6, 4)
#define gator_module_text(module) ((module)->core_layout.base)
#define gator_module_text_size(module) ((module)->core_layout.text_size)
#else
#define gator_module_text(module) ((module)->mem[MOD_TEXT].base)
#define gator_module_text_size(module) ((module)->mem[MOD_TEXT].size)
#endif

#if KERNEL_BEFORE(6, 6)
#define simple_inode_init_ts(inode) \
	((inode)->i_atime = (inode)->i_mtime = (inode)->i_ctime = current_time(inode))
#elif KERNEL_BEFORE(6, 7)
#define simple_inode_init_ts(inode) \
	((inode)->i_atime = (inode)->i_mtime = inode_set_ctime_current(inode))
#endif

#if KERNEL_BEFORE(6, 7)
#define file_user_path(file) (&(file)->f_path)
#endif

#if KERNEL_BEFORE(6, 8)
#define file_user_inode file_inode
#endif

#if KERNEL_BEFORE(6, 13)
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = (callback);     \
	} while (0)
#endif

#ifdef CONFIG_ARM
#include "driver/compat/arm.h"
#endif

#ifdef CONFIG_ARM64
#if KERNEL_BEFORE(5, 16)
#define _ASM_EXTABLE_UACCESS(instruction, fixup) _ASM_EXTABLE(instruction, fixup)
#endif
#endif

#endif
