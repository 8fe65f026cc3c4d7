// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From an events document to a catalogue. */
#include <locale.h>
#include <math.h>

#include "xml/counters.h"
#include "xml/tree.h"

/* Options and sets multiply the entries, so both their number and their size are bounded. */
#define ENTRIES_MAX 100000
#define SETS_MAX 256
#define TEXT_SIZE 256
#define DESCRIPTION_SIZE 1024
#define PATH_SIZE 4096

const char *const gator_class_names[] = { "delta", "incident", "absolute", "activity", NULL };

static const char *const displays[] = {
	"accumulate", "hertz", "maximum", "minimum", "average", NULL,
};

struct node_list {
	xmlNode *nodes[SETS_MAX];
	const char *names[SETS_MAX];
	size_t count;
};

struct parser {
	struct gator_xml_reader reader;
	/*
	 * For how a counter is shown. A user's file has its mistakes pointed out; another gatord's
	 * may use values that are new to us, which get the defaults.
	 */
	struct gator_xml_reader *presentation;
	struct gator_catalogue *catalogue;
	size_t visited;
	/* Of the category in hand. */
	char category[TEXT_SIZE];
	char counter_set[GATOR_NAME_SIZE];
	bool per_cpu;
	struct node_list counter_sets;
	struct node_list option_sets;
};

static const char *join(char *out, size_t size, const char *first, const char *second)
{
	snprintf(out, size, "%.*s%s%.*s", (int)size / 2 - 1, first, *first && *second ? " " : "",
		 (int)size / 2 - 1, second);
	return out;
}

/* Adds @base, with the @name and @description of an option after its own. */
static void add_entry(struct parser *parser, const xmlNode *node, const struct gator_event *base,
		      const char *name, const char *description)
{
	char whole_description[2 * DESCRIPTION_SIZE];
	char whole_name[2 * TEXT_SIZE];
	struct gator_event event = *base;

	if (++parser->visited > ENTRIES_MAX)
		gator_xml_fail(&parser->reader, node, "more than %d events", ENTRIES_MAX);
	if (parser->reader.status)
		return;
	event.name = join(whole_name, sizeof(whole_name), base->name, name);
	event.description =
		join(whole_description, sizeof(whole_description), base->description, description);
	if (gator_catalogue_add(parser->catalogue, &event))
		gator_xml_no_memory(&parser->reader);
}

static void add_options(struct parser *parser, const xmlNode *node, struct gator_event event)
{
	const char *name = gator_xml_get(node, "option_set");
	int64_t base = event.event;
	const xmlNode *set = NULL;

	for (size_t i = 0; *name && base >= 0 && i < parser->option_sets.count; i++)
		if (!strcmp(parser->option_sets.names[i], name))
			set = parser->option_sets.nodes[i];
	if (!set) {
		add_entry(parser, node, &event, "", "");
		return;
	}
	for (xmlNode *option = set->children; option && !parser->reader.status;
	     option = option->next) {
		if (!gator_xml_is(option, "option")) {
			if (++parser->visited > ENTRIES_MAX)
				gator_xml_fail(&parser->reader, set, "too many other elements");
			continue;
		}
		event.event = (base + gator_xml_number(parser->presentation, option, "event_delta",
						       16, INT64_MAX, 0)) &
			      INT64_MAX;
		add_entry(parser, node, &event, gator_xml_get(option, "name"),
			  gator_xml_get(option, "description"));
	}
}

static double read_multiplier(struct gator_xml_reader *reader, const xmlNode *node)
{
	char word[64];
	locale_t plain;
	double value;
	char *end;

	if (!gator_xml_word(reader, node, "multiplier", word, sizeof(word)))
		return 1;
	plain = newlocale(LC_ALL_MASK, "C", NULL);
	value = strtod_l(word, &end, plain);
	freelocale(plain);
	if (!*end && isfinite(value))
		return value;
	gator_xml_fail(reader, node, "multiplier=\"%s\" is not a number such as 0.001", word);
	return 1;
}

static void read_event(struct parser *parser, xmlNode *node)
{
	struct gator_xml_reader *shown = parser->presentation;
	int display = gator_xml_choice(shown, node, "display", displays, -1);
	char counter[GATOR_NAME_SIZE];
	char mnemonic[GATOR_NAME_SIZE];
	char set[GATOR_NAME_SIZE];
	char title[TEXT_SIZE];
	char units[TEXT_SIZE];
	char path[PATH_SIZE];
	struct gator_event event = {
		.category = parser->category,
		.counter = counter,
		.counter_set = parser->counter_set,
		.event = gator_xml_event(shown, node),
		.title = title,
		.name = gator_xml_get(node, "name"),
		.mnemonic = mnemonic,
		.description = gator_xml_get(node, "description"),
		.units = units,
		.display = display < 0 ? NULL : displays[display],
		.multiplier = read_multiplier(shown, node),
		.class = gator_xml_choice(shown, node, "class", gator_class_names,
					  GATOR_CLASS_DELTA),
		.per_cpu = gator_xml_flag(shown, node, "per_cpu", parser->per_cpu),
		.proc = gator_xml_flag(shown, node, "proc", false),
		.derived = gator_xml_flag(shown, node, "derived", false),
		.parsed = true,
	};

	gator_xml_word(shown, node, "mnemonic", mnemonic, sizeof(mnemonic));
	gator_xml_word(shown, node, "title", title, sizeof(title));
	gator_xml_word(shown, node, "units", units, sizeof(units));
	/* Kept elements are passed on in one spelling, however they were typed. */
	if (event.event >= 0 && shown == &parser->reader)
		gator_xml_set_hex(node, "event", event.event);

	if (gator_xml_word(shown, node, "counter", counter, sizeof(counter))) {
		gator_xml_word(shown, node, "path", path, sizeof(path));
		event.counter_set = NULL;
		event.path = path;
		event.regex = gator_xml_get(node, "regex");
		add_entry(parser, node, &event, "", "");
		return;
	}
	if (event.event < 0) {
		gator_xml_fail(shown, node, "it needs a counter or an event attribute");
		return;
	}
	if (!parser->counter_sets.count)
		add_options(parser, node, event);
	for (size_t i = 0; i < parser->counter_sets.count && !parser->reader.status; i++) {
		gator_xml_word(shown, parser->counter_sets.nodes[i], "name", set, sizeof(set));
		event.counter_set = set;
		add_options(parser, node, event);
	}
}

static void gather(struct parser *parser, const xmlNode *category, const char *name,
		   struct node_list *list)
{
	xmlNode *node;

	list->count = 0;
	gator_xml_for_each(node, category, name) {
		if (list->count == SETS_MAX) {
			gator_xml_fail(&parser->reader, node, "more than %d in a category",
				       SETS_MAX);
			return;
		}
		list->names[list->count] = gator_xml_get(node, "name");
		list->nodes[list->count++] = node;
	}
}

static void read_category(struct parser *parser, const xmlNode *category)
{
	struct gator_xml_reader *shown = parser->presentation;
	xmlNode *node;

	gator_xml_word(shown, category, "name", parser->category, sizeof(parser->category));
	gator_xml_word(shown, category, "counter_set", parser->counter_set,
		       sizeof(parser->counter_set));
	parser->per_cpu = gator_xml_flag(shown, category, "per_cpu", false);
	gather(parser, category, "counter_set", &parser->counter_sets);
	gather(parser, category, "option_set", &parser->option_sets);
	gator_xml_for_each(node, category, "event")
		read_event(parser, node);
}

static void keep_elements(struct parser *parser, const xmlNode *root)
{
	struct gator_catalogue *catalogue = parser->catalogue;

	if (!catalogue->kept)
		catalogue->kept = gator_xml_start("events");
	for (xmlNode *node = root->children; node; node = node->next)
		if (node->type == XML_ELEMENT_NODE)
			gator_xml_add_copy(catalogue->kept, node);
	if (gator_xml_failed(catalogue->kept))
		gator_xml_no_memory(&parser->reader);
}

int gator_catalogue_parse(struct gator_catalogue *catalogue, const void *text, size_t size,
			  bool keep, struct gator_error *error)
{
	struct gator_error ignored;
	struct gator_xml_reader lenient = { .error = &ignored };
	struct parser parser = { .reader.error = error, .catalogue = catalogue };
	xmlNode *root = gator_xml_parse(text, size, "events", error);
	xmlNode *node;

	if (!root)
		return -EINVAL;
	parser.presentation = keep ? &parser.reader : &lenient;
	gator_xml_for_each(node, root, "event")
		gator_xml_fail(parser.presentation, node, "it has to be inside a <category>");
	gator_xml_for_each(node, root, "category")
		read_category(&parser, node);
	if (keep && !parser.reader.status)
		keep_elements(&parser, root);
	gator_xml_free(root);
	return parser.reader.status;
}
