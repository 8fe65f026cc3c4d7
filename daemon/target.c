// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/target.h"

#include <fcntl.h>
#include <unistd.h>

#include "daemon/annotate/annotate.h"
#include "daemon/beside.h"
#include "daemon/log.h"
#include "daemon/loop.h"
#include "daemon/module/module.h"
#include "daemon/perf/perf.h"
#include "daemon/system/system.h"
#include "daemon/trace/trace.h"
#include "xml/choose.h"

/* Adds an EVENTS or a PMUS file to the target. */
static int read_file(struct gator_target *target, enum gator_document kind, const char *path,
		     struct gator_error *error)
{
	struct gator_buffer text = { 0 };
	int result = gator_document_read(path, &text, error);

	if (!result) {
		result = kind == GATOR_DOCUMENT_PMUS ?
				 gator_pmus_parse(&target->pmus, text.data, text.end, error) :
				 gator_catalogue_parse(&target->inventory.catalogue, text.data,
						       text.end, true, error);
		if (result)
			gator_fail(error, result, "%s: %s", path, error->text);
	}
	gator_buffer_clear(&text);
	return result;
}

static int read_catalogue(struct gator_target *target, struct gator_error *error)
{
	const struct gator_options *options = target->options;
	int result = 0;

	if (options->events) {
		result = read_file(target, GATOR_DOCUMENT_EVENTS, options->events, error);
		target->inventory.catalogue.replaces = true;
	}
	for (size_t i = 0; !result && i < options->more_events.count; i++)
		result = read_file(target, GATOR_DOCUMENT_EVENTS, options->more_events.paths[i],
				   error);
	return result;
}

int gator_target_init(struct gator_target *target, const struct gator_options *options,
		      struct gator_error *error)
{
	int result = 0;

	*target = (struct gator_target){ .options = options };
	gator_origin_save(&target->origin);
	for (size_t i = 0; !result && i < options->pmus.count; i++)
		result = read_file(target, GATOR_DOCUMENT_PMUS, options->pmus.paths[i], error);
	if (!result && options->module && access(options->module, R_OK))
		result = gator_fail_errno(error, "cannot read %s", options->module);
	if (!result)
		result = read_catalogue(target, error);
	if (result)
		return result;
	target->sources[GATOR_SLOT_SYSTEM] = gator_system_new("");
	target->sources[GATOR_SLOT_ANNOTATE] = gator_annotate_new(GATOR_ANNOTATE_SOCKET);
	target->sources[GATOR_SLOT_TRACE] = gator_trace_source_new();
	if (!target->sources[GATOR_SLOT_SYSTEM] || !target->sources[GATOR_SLOT_ANNOTATE] ||
	    !target->sources[GATOR_SLOT_TRACE])
		return gator_no_memory(error);
	return 0;
}

static void destroy(struct gator_source *source)
{
	if (source)
		source->ops->destroy(source);
}

void gator_target_uninit(struct gator_target *target)
{
	for (int slot = GATOR_SLOT_SAMPLER + 1; slot < GATOR_SOURCE_SLOTS; slot++)
		destroy(target->sources[slot]);
	destroy(target->module);
	destroy(target->perf);
	gator_inventory_clear(&target->inventory);
	gator_pmus_clear(&target->pmus);
}

/* Returns the descriptor of the module to load, or a negative errno: -ENOENT for none. */
static int open_module(struct gator_target *target, struct gator_error *error)
{
	const char *path = target->options->module;
	int fd;

	if (path) {
		fd = open(path, O_RDONLY | O_CLOEXEC);
		fd = fd < 0 ? gator_fail_errno(error, "cannot open %s", path) : fd;
	} else {
		fd = gator_beside_open("gator.ko", target->module_path, error);
		path = target->module_path;
	}
	target->doctor.module_path = fd < 0 ? NULL : path;
	return fd;
}

/* On failure, doctor.module_error is set only if there is a module file that was not used. */
static int use_module(struct gator_target *target)
{
	struct gator_error *error = &target->module_error, refusal;
	bool named = target->options->module;
	int fd, result;
	bool refused;

	if (target->module)
		return 0;
	if (geteuid() != 0) {
		target->doctor.module_error = named ? error->text : NULL;
		return gator_fail(error, -EPERM, "only root can use the gator module");
	}
	fd = open_module(target, &refusal);
	refused = fd < 0 && (named || fd != -ENOENT);
	result = named && refused ?
			 fd :
			 gator_module_source_new(fd < 0 ? -1 : fd, named, &target->module, error);
	if (result && refused)
		*error = refusal;
	target->doctor.module_error =
		result && (refused || fd >= 0 || result != -ENODEV) ? error->text : NULL;
	gator_close(&fd);
	return result;
}

int gator_target_choose(struct gator_target *target, enum gator_source_choice choice,
			struct gator_error *error)
{
	struct gator_source **sampler = &target->sources[GATOR_SLOT_SAMPLER];
	bool complained = target->doctor.module_error;
	bool module = false;
	int result;

	if (choice == GATOR_SOURCE_AUTO && target->described && !target->module) {
		/* The module has been tried for this inventory, or perf was asked for. */
	} else if (choice != GATOR_SOURCE_PERF) {
		result = use_module(target);
		if (result && choice == GATOR_SOURCE_MODULE)
			return gator_fail(error, result, "%s", target->module_error.text);
		if (target->doctor.module_error && !complained)
			gator_log("%s; sampling with perf events instead",
				  target->module_error.text);
		module = !result;
	}
	if (!module && !target->perf) {
		result = gator_perf_source_new(&target->pmus, &target->perf, error);
		if (result)
			return result;
	}
	if (*sampler != (module ? target->module : target->perf))
		gator_target_forget(target);
	*sampler = module ? target->module : target->perf;
	return 0;
}

void gator_target_forget(struct gator_target *target)
{
	target->described = false;
}

int gator_target_describe(struct gator_target *target, enum gator_source_choice choice,
			  struct gator_error *error)
{
	struct gator_inventory *inventory = &target->inventory;
	int result = gator_target_choose(target, choice, error);

	if (result || target->described)
		return result;
	/* Only the first inventory can start from the catalogue that gator_target_init() read. */
	if (target->inventory_used) {
		gator_inventory_clear(inventory);
		result = read_catalogue(target, error);
	}
	target->inventory_used = true;
	for (int slot = 0; !result && slot < GATOR_SOURCE_SLOTS; slot++)
		result = target->sources[slot]->ops->describe(target->sources[slot], inventory,
							      error);
	for (size_t i = 0; target->options->debug && i < inventory->warning_count; i++)
		gator_log("%s: %s", inventory->warnings[i].heading, inventory->warnings[i].detail);
	target->described = !result;
	return result;
}

int gator_target_document(struct gator_target *target, enum gator_document subject,
			  struct gator_buffer *out, struct gator_error *error)
{
	struct gator_selection defaults = { 0 };
	int result;

	if (subject == GATOR_DOCUMENT_EVENTS)
		result = gator_events_build(&target->inventory, out);
	else if (subject == GATOR_DOCUMENT_COUNTERS)
		result = gator_counters_build(&target->inventory, out);
	else
		result = gator_choose_defaults(&defaults, &target->inventory) ?:
				 gator_configuration_build(&defaults, out);
	gator_selection_clear(&defaults);
	return result ? gator_no_memory(error) : 0;
}

int gator_target_diagnose(struct gator_target *target, struct gator_error *error)
{
	return gator_doctor_warn(&target->doctor, &target->inventory) ? gator_no_memory(error) : 0;
}
