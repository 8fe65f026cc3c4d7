// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/cli.h"

#include <stdio.h>

bool gator_cli_parse(int *argc, char ***argv, const char *operands, const char *summary,
		     const GOptionEntry *entries)
{
	g_autoptr(GOptionContext) context = g_option_context_new(operands);
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(context, summary);
	g_option_context_add_main_entries(context, entries, NULL);
	if (g_option_context_parse(context, argc, argv, &error))
		return true;
	gator_usage("%s", error->message);
	return false;
}

static bool is_harmless(gunichar c)
{
	bool reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

	return g_unichar_validate(c) && !g_unichar_iscntrl(c) && !reorders;
}

static char *escape(const char *text, bool keep_newlines)
{
	GString *safe = g_string_sized_new(strlen(text));

	while (*text) {
		gunichar c = g_utf8_get_char_validated(text, -1);

		if (is_harmless(c) || (keep_newlines && c == '\n')) {
			g_string_append_unichar(safe, c);
			text = g_utf8_next_char(text);
		} else {
			g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
		}
	}
	return g_string_free(safe, FALSE);
}

char *gator_safe_text(const char *text)
{
	return escape(text, false);
}

char *gator_safe_lines(const char *text)
{
	return escape(text, true);
}

static G_GNUC_PRINTF(1, 0) void say(const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	g_autofree char *safe = gator_safe_lines(text);

	fprintf(stderr, "gator: %s\n", safe);
}

void gator_notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

int gator_failure(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	return GATOR_EXIT_FAILED;
}

int gator_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try '%s --help'.\n", g_get_prgname());
	return GATOR_EXIT_USAGE;
}
