// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Folded stacks: "process;root;...;leaf count". */
#include <inttypes.h>

#include "host/cli.h"
#include "host/export/export.h"
#include "host/report/profile.h"

/* Functions of different libraries may share a name, so lines are gathered in a tree of names. */
struct node {
	uint32_t parent;
	uint32_t word;
};

struct line {
	uint32_t process; /* a word */
	uint32_t node;
	int64_t count;
};

struct folder {
	const struct gator_export *job;
	int weight;
	GPtrArray *words;	    /* GString; word 0 is unused */
	GHashTable *by_text;	    /* words, by their text */
	struct gator_table by_name; /* words, by the address of the name that they came from */
	GArray *nodes;
	struct gator_table nodes_by_key;
	GArray *call_nodes; /* for each call */
	GArray *lines;
	struct gator_table lines_by_key;
};

static void word_free(void *word)
{
	if (word)
		g_string_free(word, TRUE);
}

static char *make_word(const char *name)
{
	char *word = g_strdelimit(gator_safe_text(name), ";", ':');
	char *space = strrchr(word, ' ');

	/* Readers would take a number at the end of a name for a second count. */
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	return word;
}

static uint32_t word_of(struct folder *folder, const char *name)
{
	void *found = gator_table_get(&folder->by_name, (uintptr_t)name);
	g_autofree char *text = NULL;

	if (found)
		return GPOINTER_TO_UINT(found);
	text = make_word(name);
	found = g_hash_table_lookup(folder->by_text, text);
	if (!found) {
		GString *word = g_string_new(text);

		found = GUINT_TO_POINTER(folder->words->len);
		g_ptr_array_add(folder->words, word);
		g_hash_table_insert(folder->by_text, word->str, found);
	}
	gator_table_put(&folder->by_name, (uintptr_t)name, found);
	return GPOINTER_TO_UINT(found);
}

/* Gives a node to each call that the symbols have made since the last time. */
static void follow_calls(struct folder *folder)
{
	const GArray *calls = gator_symbols_calls(folder->job->symbols);

	while (folder->call_nodes->len < calls->len) {
		const struct gator_call *call =
			gator_array_at(calls, struct gator_call, folder->call_nodes->len);
		struct node node = { g_array_index(folder->call_nodes, uint32_t, call->caller),
				     word_of(folder, call->function->name) };
		uint32_t index = gator_intern(&folder->nodes_by_key, folder->nodes,
					      (uint64_t)node.parent << 32 | node.word, &node);

		g_array_append_val(folder->call_nodes, index);
	}
}

static void add_sample(void *context, const struct gator_hit *hit)
{
	struct folder *folder = context;
	uint32_t call = gator_symbols_call(folder->job->symbols, hit->stack);
	struct line line = { .process = word_of(folder, hit->process->name) };
	uint32_t index;

	if (call >= folder->call_nodes->len)
		follow_calls(folder);
	line.node = g_array_index(folder->call_nodes, uint32_t, call);
	index = gator_intern(&folder->lines_by_key, folder->lines,
			     (uint64_t)line.process << 32 | line.node, &line);
	gator_accumulate(&g_array_index(folder->lines, struct line, index).count,
			 folder->weight ? hit->amounts[folder->weight - 1] : 1);
}

static void write_lines(const struct folder *folder, FILE *out)
{
	const struct node *nodes = (const struct node *)folder->nodes->data;
	GString *const *words = (GString *const *)folder->words->pdata;
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < folder->lines->len; i++) {
		const struct line *line = gator_array_at(folder->lines, struct line, i);
		size_t length = words[line->process]->len;
		char *end;

		if (line->count <= 0)
			continue;
		for (uint32_t at = line->node; at; at = nodes[at].parent)
			length += 1 + words[nodes[at].word]->len;
		end = g_string_set_size(text, length)->str + length;
		for (uint32_t at = line->node; at; at = nodes[at].parent) {
			const GString *word = words[nodes[at].word];

			end = memcpy(end - word->len, word->str, word->len);
			*--end = ';';
		}
		memcpy(text->str, words[line->process]->str, words[line->process]->len);
		fwrite(text->str, 1, length, out);
		fprintf(out, " %" PRId64 "\n", line->count);
	}
}

int gator_export_folded(const struct gator_export *job, FILE *out, struct gator_error *error)
{
	struct folder folder = { .job = job };
	struct gator_columns columns = { .trigger = -1 };

	if (job->weight)
		gator_columns_find(job->model, &columns);
	folder.weight = gator_weight_find(&columns, job->weight, error);
	if (folder.weight < 0)
		return folder.weight;
	folder.words = g_ptr_array_new_with_free_func(word_free);
	g_ptr_array_add(folder.words, NULL);
	folder.by_text = g_hash_table_new(g_str_hash, g_str_equal);
	folder.nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct node)), 1);
	folder.call_nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);
	folder.lines = g_array_new(FALSE, FALSE, sizeof(struct line));

	gator_each_sample(job->model, &job->filter, &columns, add_sample, &folder);
	write_lines(&folder, out);

	gator_table_clear(&folder.lines_by_key);
	gator_table_clear(&folder.nodes_by_key);
	gator_table_clear(&folder.by_name);
	g_array_unref(folder.lines);
	g_array_unref(folder.call_nodes);
	g_array_unref(folder.nodes);
	g_hash_table_unref(folder.by_text);
	g_ptr_array_unref(folder.words);
	return 0;
}
