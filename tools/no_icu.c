// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Stands in for ICU where build/gatord links the distribution's libxml2.a. Loading ICU and the C++
 * library would double the agent's resident memory. libxml2 asks ICU only for a character set that
 * neither it nor iconv knows, and here hears that ICU does not know it either.
 */
#include <libxml/xmlversion.h>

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
