// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * build/gatord links the distribution's libxml2.a, which refers to ICU and to the resolver. Those
 * would double the agent's resident memory, and it needs neither, so these stand in and refuse.
 */
#include <libxml/xmlversion.h>
#include <netdb.h>
#include <stddef.h>

/* For libxml2's HTTP and FTP clients, which gatord never lets it use. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
		struct addrinfo **pai)
{
	(void)name;
	(void)service;
	(void)req;
	(void)pai;
	return EAI_FAIL;
}

void freeaddrinfo(struct addrinfo *ai)
{
	(void)ai;
}

struct hostent *gethostbyname(const char *name)
{
	(void)name;
	return NULL;
}

/*
 * The parser's set-up and clean-up would link in XPath and the schema languages, 600 KB that gatord
 * never uses. Should anything else need those, their own definitions win.
 */
#define NOTHING_TO_DO(name)                   \
	void name(void);                      \
	__attribute__((weak)) void name(void) \
	{                                     \
	}

NOTHING_TO_DO(xmlXPathInit)
NOTHING_TO_DO(xmlSchemaCleanupTypes)
NOTHING_TO_DO(xmlRelaxNGCleanupTypes)

/* libxml2 asks ICU only for a character set that neither it nor iconv knows. */
#ifdef LIBXML_ICU_ENABLED
/* This header also adds ICU's version to the names below. */
#include <unicode/utypes.h>

void *ucnv_open(const char *name, UErrorCode *status);

void *ucnv_open(const char *name, UErrorCode *status)
{
	(void)name;
	*status = U_UNSUPPORTED_ERROR;
	return NULL;
}

#define NEEDS_A_CONVERTER(name)   \
	void name(void);          \
	void name(void)           \
	{                         \
		__builtin_trap(); \
	}

NEEDS_A_CONVERTER(ucnv_close)
NEEDS_A_CONVERTER(ucnv_convertEx)
NEEDS_A_CONVERTER(ucnv_setFromUCallBack)
NEEDS_A_CONVERTER(ucnv_setToUCallBack)
NEEDS_A_CONVERTER(UCNV_FROM_U_CALLBACK_STOP)
NEEDS_A_CONVERTER(UCNV_TO_U_CALLBACK_STOP)
#endif
