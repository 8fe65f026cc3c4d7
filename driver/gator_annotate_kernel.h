/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Annotations from kernel code, exported by gator.ko. They never sleep, but are not for hard
 * interrupts or raw spinlocks. Outside a capture they do nothing.
 */
#ifndef GATOR_ANNOTATE_KERNEL_H
#define GATOR_ANNOTATE_KERNEL_H

#define GATOR_ANNOTATE_RGB(red, green, blue) (0x1b | (red) << 8 | (green) << 16 | (blue) << 24)

/* A text lasts until the next on its channel of the calling thread. The default channel is 0. */
void gator_annotate(const char *text);
void gator_annotate_color(int color, const char *text);
void gator_annotate_end(void);
void gator_annotate_channel(int channel, const char *text);
void gator_annotate_channel_color(int channel, int color, const char *text);
void gator_annotate_channel_end(int channel);
void gator_annotate_name_channel(int channel, int group, const char *name);
void gator_annotate_name_group(int group, const char *name);

void gator_annotate_visual(const char *image, unsigned int size, const char *caption);

void gator_annotate_marker(void);
void gator_annotate_marker_str(const char *text);
void gator_annotate_marker_color(int color);
void gator_annotate_marker_color_str(int color, const char *text);

#endif
