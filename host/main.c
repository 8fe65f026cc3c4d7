// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "host/cli.h"
#include "host/commands.h"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
};

static int help_main(int argc, char **argv);

static const struct command commands[] = {
	{ "record", gator_record_main, "record a program or a whole machine, and show the report" },
	{ "list", gator_list_main, "list the counters that a target has" },
	{ "doctor", gator_doctor_main, "say what works on a target, and how to mend the rest" },
	{ "live", gator_live_main, "record, and watch in a browser meanwhile" },
	{ "serve", gator_serve_main, "serve many targets to Prometheus and pprof" },
	{ "report", gator_report_main, "show where a capture's time and events went" },
	{ "info", gator_info_main, "summarise a capture: samples, loss, counter totals" },
	{ "export", gator_export_main, "convert a capture for other tools" },
	{ "trace", gator_trace_main, "decode the instruction trace of a capture or a snapshot" },
	{ "help", help_main, "show this text, or the options of a command" },
};

static void print_help(FILE *out)
{
	fputs("Usage: gator COMMAND [OPTION...]\n\n"
	      "Shows where a Linux machine's time and hardware events go.\n\nCommands:\n",
	      out);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
	fputs("\nTo start:\n"
	      "  gator record -- ./app                    a program on this machine\n"
	      "  gator record ssh://root@board -- ./app   a program on a board\n"
	      "  gator record ssh://root@board -t 10      the whole board for ten seconds\n"
	      "\n'gator COMMAND --help' lists a command's options.\n",
	      out);
}

static int run(int argc, char **argv)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (g_str_equal(argv[0], commands[i].name)) {
			g_autofree char *name = g_strconcat("gator ", argv[0], NULL);

			if (commands[i].run != help_main)
				g_set_prgname(name);
			return commands[i].run(argc, argv);
		}
	}
	return gator_usage("unknown %s '%s'", argv[0][0] == '-' ? "option" : "command", argv[0]);
}

static int help_main(int argc, char **argv)
{
	if (argc > 1 && argv[1][0] != '-')
		return run(2, (char *[]){ argv[1], (char[]){ "--help" }, NULL });
	print_help(stdout);
	return GATOR_EXIT_DONE;
}

int main(int argc, char **argv)
{
	int status = GATOR_EXIT_DONE;

	/* Numbers are read and written the same way everywhere; only the character set varies. */
	setlocale(LC_CTYPE, "");
	g_set_prgname("gator");
	if (argc < 2) {
		print_help(stderr);
		return GATOR_EXIT_USAGE;
	}
	if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h"))
		print_help(stdout);
	else if (g_str_equal(argv[1], "--version") || g_str_equal(argv[1], "-V"))
		puts("gator " GATOR_VERSION);
	else
		status = run(argc - 1, argv + 1);
	if ((fflush(stdout) || ferror(stdout)) && status == GATOR_EXIT_DONE)
		return gator_failure("cannot write to standard output: %s", g_strerror(errno));
	return status;
}
