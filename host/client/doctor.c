// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <jansson.h>
#include <stdio.h>

#include "host/cli.h"
#include "host/client/options.h"
#include "host/client/query.h"
#include "host/commands.h"

#define FINDINGS_MAX 1000

static void add_finding(json_t *findings, const char *ability, const char *verdict,
			const char *cause, const char *remedy)
{
	const char *const names[] = { "ability", "verdict", "cause", "remedy" };
	const char *const values[] = { ability, verdict, cause, remedy };
	json_t *finding = json_object();

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *one_line = g_strdelimit(g_strdup(values[i]), "\r\n\t", ' ');
		g_autofree char *safe = gator_safe_text(g_strstrip(one_line));

		json_object_set_new(finding, names[i], json_string(safe));
	}
	json_array_append_new(findings, finding);
}

/* The lines are those of daemon/doctor/doctor.h. */
static void add_agent_findings(json_t *findings, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", FINDINGS_MAX);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, "\t", 4);

		if (g_strv_length(fields) == 4)
			add_finding(findings, fields[0], fields[1], fields[2], fields[3]);
	}
}

/* Arm's gatord tries nothing for us, so its counters and warnings are all there is to go by. */
static void add_plain_findings(json_t *findings, const struct gator_answer *answer)
{
	const struct gator_inventory *inventory = &answer->inventory;
	g_autofree char *agent = g_strdup_printf("This gatord (protocol %u) is Arm's or of another "
						 "version: it records, but does not compress, send "
						 "symbols or test the target.",
						 answer->version);
	g_autofree char *counters =
		g_strdup_printf("It offers %zu counters.", inventory->offer_count);

	add_finding(findings, "agent", "limited", agent, "Use ssh://, which brings our gatord.");
	add_finding(findings, "counters", inventory->offer_count ? "ok" : "missing", counters, "");
	for (size_t i = 0; i < inventory->warning_count; i++) {
		g_autofree char *cause = g_strdup_printf("%s: %s", inventory->warnings[i].heading,
							 inventory->warnings[i].detail);

		add_finding(findings, "setup", "limited", cause, "");
	}
}

static const char *field(const json_t *finding, const char *name)
{
	return json_string_value(json_object_get(finding, name));
}

static void print_text(const json_t *findings)
{
	const json_t *finding;
	int width = 0;
	size_t i;

	json_array_foreach(findings, i, finding)
		width = MAX(width, (int)strnlen(field(finding, "ability"), 32));
	json_array_foreach(findings, i, finding) {
		printf("%-8s %-*s  %s\n", field(finding, "verdict"), width,
		       field(finding, "ability"), field(finding, "cause"));
		if (*field(finding, "remedy"))
			printf("%-8s %-*s  Remedy: %s\n", "", width, "", field(finding, "remedy"));
	}
}

static int examine(const struct gator_target *target, const struct gator_settings *settings,
		   bool as_json)
{
	g_autofree char *name = gator_safe_text(target->name);
	struct gator_answer answer = { 0 };
	json_t *findings = json_array();
	json_auto_t *report = json_pack("{s:s, s:o}", "target", name, "findings", findings);
	struct gator_error error;
	int result = gator_query(target, settings, true, &answer, &error);

	if (!result && answer.findings)
		add_agent_findings(findings, answer.findings);
	else if (!result)
		add_plain_findings(findings, &answer);
	gator_answer_clear(&answer);
	if (result)
		return gator_failure("%s", error.text);
	if (as_json) {
		json_dumpf(report, stdout, JSON_INDENT(2));
		putchar('\n');
	} else {
		print_text(findings);
	}
	return GATOR_EXIT_DONE;
}

int gator_doctor_main(int argc, char **argv)
{
	gboolean as_json = FALSE;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Write JSON", NULL },
		G_OPTION_ENTRY_NULL,
	};
	const struct gator_syntax syntax = {
		.operands = "[TARGET]",
		.summary = "Tries each ability of a target, and says how to mend what does not "
			   "work.\n\n" GATOR_TARGET_HELP,
		.entries = entries,
	};
	struct gator_settings settings = { 0 };
	struct gator_target target;
	int status = GATOR_EXIT_USAGE;

	(void)argc;
	if (gator_options_parse(argv, &syntax, &target, &settings))
		status = examine(&target, &settings, as_json);
	gator_settings_clear(&settings);
	return status;
}
