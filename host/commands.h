/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The subcommands. argv[0] is the subcommand's name, and the result is the exit status. */
#ifndef GATOR_HOST_COMMANDS_H
#define GATOR_HOST_COMMANDS_H

int gator_record_main(int argc, char **argv);
int gator_list_main(int argc, char **argv);
int gator_doctor_main(int argc, char **argv);
int gator_live_main(int argc, char **argv);
int gator_serve_main(int argc, char **argv);
int gator_info_main(int argc, char **argv);
int gator_report_main(int argc, char **argv);
int gator_export_main(int argc, char **argv);
int gator_trace_main(int argc, char **argv);

#endif
