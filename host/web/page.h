/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef GATOR_HOST_WEB_PAGE_H
#define GATOR_HOST_WEB_PAGE_H

/* The page with its scripts and libraries, but no capture. tools/make-page builds it. */
extern const unsigned char gator_page[];
extern const unsigned int gator_page_size;

#endif
