// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/fetch/kernel.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "protocol/buffer.h"

#define KALLSYMS "/proc/kallsyms"
#define LINE_SIZE 1024 /* the kernel's names have up to 512 bytes */
#define STEP_LINES 2048

struct gator_module_symbols {
	struct gator_module_symbols *next;
	struct gator_fetch_identity identity;
	struct gator_buffer text;
	enum {
		UNREAD,
		IN_PASS,
		READ
	} state;
	char name[GATOR_FETCH_NAME_SIZE];
};

struct symbol {
	uint64_t address;
	char type;
	const char *name;
	const char *module; /* NULL in the kernel itself */
};

/* Splits "ADDRESS TYPE NAME[\t[MODULE]]\n" in place. */
static bool parse_symbol(char *line, struct symbol *symbol)
{
	char *rest;

	symbol->address = strtoull(line, &rest, 16);
	if (rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return false;
	symbol->type = rest[1];
	symbol->name = rest + 3;
	rest += 3 + strcspn(rest + 3, "\t\n");
	symbol->module = rest[0] == '\t' && rest[1] == '[' ? rest + 2 : NULL;
	if (symbol->module)
		rest[2 + strcspn(rest + 2, "]")] = '\0';
	*rest = '\0';
	return true;
}

static bool names_code(const struct symbol *symbol)
{
	/* Arm's mapping symbols and the assembler's labels are not functions. */
	if (symbol->name[0] == '$' || !strncmp(symbol->name, ".L", 2))
		return false;
	return strchr("tTwW", symbol->type) || !strcmp(symbol->name, "_etext") ||
	       !strcmp(symbol->name, "_einittext");
}

static int hidden(struct gator_error *error)
{
	return gator_fail(error, -EACCES,
			  "the target hides kernel addresses from this user; record as root, "
			  "with kernel.kptr_restrict below 2");
}

static void read_build_id(const char *path, struct gator_build_id *id)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	gator_build_id_of_notes(fd, id);
	close(fd);
}

static int identify_kernel(struct gator_fetch_identity *identity, struct gator_error *error)
{
	FILE *file = fopen(KALLSYMS, "re");
	char line[LINE_SIZE];
	struct symbol symbol;

	if (!file)
		return gator_fail_errno(error, "cannot read " KALLSYMS);
	while (fgets(line, sizeof(line), file)) {
		if (parse_symbol(line, &symbol) && !strcmp(symbol.name, "_stext")) {
			identity->base = symbol.address;
			break;
		}
	}
	fclose(file);
	read_build_id("/sys/kernel/notes", &identity->id);
	return identity->base ? 0 : hidden(error);
}

/* Finds "NAME SIZE USES USERS STATE ADDRESS". The name reaches a path only once it is found. */
static int identify_module(const char *name, struct gator_fetch_identity *identity,
			   struct gator_error *error)
{
	FILE *file = fopen("/proc/modules", "re");
	size_t length = strlen(name);
	char path[GATOR_FETCH_NAME_SIZE + 64];
	size_t capacity = 0;
	char *line = NULL;
	bool found = false;

	if (!file)
		return gator_fail_errno(error, "cannot read /proc/modules");
	while (!found && getline(&line, &capacity, file) > 0) {
		const char *address = strstr(line, " 0x");

		found = address && strcspn(line, " ") == length && !memcmp(line, name, length);
		if (found) {
			identity->size = strtoull(line + length, NULL, 10);
			identity->base = strtoull(address, NULL, 16);
		}
	}
	free(line);
	fclose(file);
	if (!found)
		return gator_fail(error, -ENOENT, "the module was unloaded");
	snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", name);
	read_build_id(path, &identity->id);
	return identity->base ? 0 : hidden(error);
}

static struct gator_module_symbols *find_module(const struct gator_kernel *kernel, const char *name)
{
	struct gator_module_symbols *module = kernel->modules;

	while (module && strcmp(module->name, name) != 0)
		module = module->next;
	return module;
}

int gator_kernel_identify(struct gator_kernel *kernel, const char *module,
			  struct gator_fetch_identity *identity, struct gator_error *error)
{
	struct gator_module_symbols *known;
	int result;

	*identity = (struct gator_fetch_identity){ 0 };
	if (!module) {
		result = identify_kernel(identity, error);
		kernel->base = identity->base;
		return result;
	}
	result = identify_module(module, identity, error);
	if (result || find_module(kernel, module))
		return result;
	known = gator_alloc(sizeof(*known));
	if (!known)
		return gator_no_memory(error);
	snprintf(known->name, sizeof(known->name), "%s", module);
	known->identity = *identity;
	known->next = kernel->modules;
	kernel->modules = known;
	return 0;
}

/* Whether the module that is loaded now, wherever it lies, is the one that was identified. */
static bool is_still_loaded(struct gator_module_symbols *module)
{
	struct gator_fetch_identity now = { 0 };
	struct gator_error ignored;

	if (identify_module(module->name, &now, &ignored) ||
	    !gator_build_id_equal(&now.id, &module->identity.id))
		return false;
	module->identity = now;
	return true;
}

static int start_pass(struct gator_kernel *kernel, struct gator_error *error)
{
	kernel->pass = fopen(KALLSYMS, "re");
	if (!kernel->pass)
		return gator_fail_errno(error, "cannot read " KALLSYMS);
	for (struct gator_module_symbols *module = kernel->modules; module; module = module->next)
		if (module->state == UNREAD && is_still_loaded(module))
			module->state = IN_PASS;
	return 0;
}

/* Symbols are cached for good, so a pass that fails gives none rather than some. */
static void end_pass(struct gator_kernel *kernel, bool whole)
{
	fclose(kernel->pass);
	kernel->pass = NULL;
	for (struct gator_module_symbols *module = kernel->modules; module; module = module->next) {
		if (module->state != IN_PASS)
			continue;
		module->state = whole ? READ : UNREAD;
		if (!whole)
			gator_buffer_clear(&module->text);
	}
}

/* @out has LINE_SIZE bytes, which the line that the symbol came from fitted into. */
static size_t format_symbol(const struct symbol *symbol, uint64_t base, char *out)
{
	return snprintf(out, LINE_SIZE, "%" PRIx64 " %c %.900s\n", symbol->address - base,
			symbol->type, symbol->name);
}

static bool keep_for_module(const struct gator_kernel *kernel, const struct symbol *symbol)
{
	struct gator_module_symbols *module = find_module(kernel, symbol->module);
	char *room;

	if (!module || module->state != IN_PASS ||
	    symbol->address - module->identity.base >= module->identity.size)
		return true;
	room = gator_buffer_reserve(&module->text, LINE_SIZE);
	if (room)
		module->text.end += format_symbol(symbol, module->identity.base, room);
	return room;
}

/* Returns as gator_kernel_read(). The kernel's own symbols are skipped if @out is NULL. */
static int step_pass(struct gator_kernel *kernel, char *out, size_t room, size_t *used,
		     struct gator_error *error)
{
	int result = kernel->pass ? 0 : start_pass(kernel, error);
	char line[LINE_SIZE];
	struct symbol symbol;

	if (result)
		return result;
	for (int i = 0; i < STEP_LINES && *used + LINE_SIZE <= room; i++) {
		if (!fgets(line, sizeof(line), kernel->pass)) {
			if (*used)
				return 1;
			if (ferror(kernel->pass))
				result = gator_fail(error, -EIO, "cannot read " KALLSYMS);
			end_pass(kernel, !result);
			return result;
		}
		if (!parse_symbol(line, &symbol) || !names_code(&symbol))
			continue;
		if (!symbol.module && out && symbol.address >= kernel->base)
			*used += format_symbol(&symbol, kernel->base, out + *used);
		if (symbol.module && !keep_for_module(kernel, &symbol)) {
			end_pass(kernel, false);
			return gator_no_memory(error);
		}
	}
	return 1;
}

int gator_kernel_read(struct gator_kernel *kernel, const char *module, char *out, size_t *size,
		      struct gator_error *error)
{
	struct gator_module_symbols *known = module ? find_module(kernel, module) : NULL;
	size_t room = *size;
	int result;

	*size = 0;
	if (module ? !known : !kernel->base)
		return gator_fail(error, -EINVAL, "it has not been identified");
	if (!module)
		return step_pass(kernel, out, room, size, error);
	if (known->state == UNREAD && !is_still_loaded(known))
		return gator_fail(error, -ENOENT, "the module was unloaded");
	if (known->state != READ) {
		result = step_pass(kernel, NULL, room, size, error);
		return result < 0 ? result : 1;
	}
	*size = gator_buffer_size(&known->text) < room ? gator_buffer_size(&known->text) : room;
	if (!*size) {
		gator_buffer_clear(&known->text);
		known->state = UNREAD;
		return 0;
	}
	memcpy(out, gator_buffer_front(&known->text), *size);
	gator_buffer_consume(&known->text, *size);
	return 1;
}

void gator_kernel_clear(struct gator_kernel *kernel)
{
	if (kernel->pass)
		end_pass(kernel, false);
	while (kernel->modules) {
		struct gator_module_symbols *module = kernel->modules;

		kernel->modules = module->next;
		gator_buffer_clear(&module->text);
		free(module);
	}
}
