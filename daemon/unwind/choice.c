// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/unwind/choice.h"

#include "daemon/access.h"
#include "daemon/unwind/program.h"

/* The builds whose stacks need tables. arm64 systems keep frame pointers unless told not to. */
#if defined(__x86_64__)
#define NEEDS_TABLES (GATOR_BUILD_UNKNOWN | GATOR_BUILD_FRAMELESS)
#define LINK_ON_STACK true
#elif defined(__aarch64__)
#define NEEDS_TABLES (GATOR_BUILD_FRAMELESS | GATOR_BUILD_32_BIT)
#define LINK_ON_STACK false
#elif defined(__arm__)
#define NEEDS_TABLES (GATOR_BUILD_UNKNOWN | GATOR_BUILD_FRAMELESS | GATOR_BUILD_32_BIT)
#define LINK_ON_STACK false
#else
#define NEEDS_TABLES 0
#define LINK_ON_STACK false
#endif

enum gator_audience gator_audience_of(int fd)
{
	union gator_address peer = { 0 };
	const struct in6_addr *v6 = &peer.v6.sin6_addr;
	socklen_t size = sizeof(peer);
	bool loopback;

	getpeername(fd, &peer.any, &size);
	if (peer.any.sa_family == AF_INET)
		loopback = ntohl(peer.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	else if (peer.any.sa_family == AF_INET6)
		loopback = IN6_IS_ADDR_LOOPBACK(v6) ||
			   (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
	else
		loopback = peer.any.sa_family == AF_UNIX;
	return loopback ? GATOR_AUDIENCE_PRIVATE : GATOR_AUDIENCE_NETWORK;
}

const char *gator_unwind_choose(struct gator_plan *plan, const struct gator_settings *settings,
				enum gator_audience audience)
{
	unsigned int builds = gator_programs_judge(settings);

	plan->has_32_bit = builds & GATOR_BUILD_32_BIT;
	plan->unwind = plan->depth && audience != GATOR_AUDIENCE_PLAIN ? settings->unwind :
									 GATOR_UNWIND_FP;
	if (audience == GATOR_AUDIENCE_PLAIN && settings->unwind == GATOR_UNWIND_TABLES)
		return "only `gator record` can unwind by tables; this capture has frame-pointer "
		       "stacks";
	if (plan->unwind != GATOR_UNWIND_AUTO)
		return NULL;
	if (!(builds & NEEDS_TABLES))
		plan->stack_top = LINK_ON_STACK && audience == GATOR_AUDIENCE_PRIVATE;
	else if (audience == GATOR_AUDIENCE_PRIVATE)
		plan->unwind = GATOR_UNWIND_TABLES;
	else
		return "code without frame pointers will have cut stacks, since stack contents do "
		       "not cross a network unasked; use ssh:// or --unwind tables";
	return NULL;
}
