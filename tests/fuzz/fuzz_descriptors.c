// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a target describes itself with, and a -C list: documents and a list, with NULs between. */
#include "tests/fuzz/fuzz.h"
#include "xml/choose.h"
#include "xml/documents.h"

#define PARTS_MAX 6

static void use_selection(const struct gator_selection *selection,
			  const struct gator_inventory *inventory)
{
	for (size_t i = 0; i < selection->count; i++) {
		char label[GATOR_NAME_SIZE];
		struct gator_event event;

		gator_counter_label(&selection->counters[i], inventory, label);
		gator_counter_describe(&selection->counters[i], inventory, &event);
		fuzz_touch(event.name, strlen(event.name));
	}
}

static void take(struct gator_inventory *inventory, const char *text)
{
	struct gator_captured captured = { 0 };
	struct gator_pmus pmus = { 0 };
	struct gator_error error;
	size_t size = strlen(text);

	switch (gator_document_kind(text, size, &error)) {
	case GATOR_DOCUMENT_EVENTS:
		gator_catalogue_parse(&inventory->catalogue, text, size, size % 2, &error);
		break;
	case GATOR_DOCUMENT_COUNTERS:
		gator_counters_parse(inventory, text, size, &error);
		break;
	case GATOR_DOCUMENT_CAPTURED:
		gator_captured_parse(&captured, text, size, &error);
		break;
	case GATOR_DOCUMENT_PMUS:
		gator_pmus_parse(&pmus, text, size, &error);
		break;
	default:
		gator_choose(&captured.selection, inventory, text, &error);
		gator_inventory_warn(inventory, "list", "%s", text);
	}
	use_selection(&captured.selection, inventory);
	gator_selection_clear(&captured.selection);
	gator_pmus_clear(&pmus);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *parts = memcpy(g_malloc0(size + 1), data, size);
	struct gator_inventory inventory = { 0 };
	struct gator_buffer out = { 0 };
	struct gator_error error;

	for (size_t at = 0, i = 0; at < size && i < PARTS_MAX; at += strlen(parts + at) + 1, i++)
		take(&inventory, parts + at);
	/* Whatever bytes went in, what is built is XML. */
	if (!gator_counters_build(&inventory, &out))
		assert(gator_document_kind(out.data, out.end, &error) == GATOR_DOCUMENT_COUNTERS ||
		       strstr(error.text, "attributes"));
	gator_events_build(&inventory, &out);
	gator_inventory_list(&inventory, &out);
	gator_buffer_clear(&out);
	gator_inventory_clear(&inventory);
	return 0;
}

void fuzz_make_seeds(void)
{
	g_autoptr(GByteArray) seed = g_byte_array_new();

	FUZZ_ADD_TEXT(
		seed,
		"<counters><counter name='ARMv8_Cortex_A53_ccnt'/>"
		"<counter name='ARMv8_Cortex_A53_cnt0'/><counter name='Linux_tracepoint_cnt0'/>"
		"<absent name='Linux_net_rx' reason='no'/><setup_warnings>a\nb|</setup_warnings>"
		"<cluster id='0' name='ARMv8_Cortex_A53' family='armv8' events='0x108'/>"
		"<cpu id='0' cluster='0'/></counters>\0"
		"cycles/period=5, cache-misses,a:b,ARMv8_Cortex_A53_cnt0:3,network,cylces");
	fuzz_seed(seed);
	FUZZ_ADD_TEXT(
		seed,
		"<events><category name='c' counter_set='b_cnt'><counter_set name='d_cnt'/>"
		"<option_set name='o'><option event_delta='1' name='n'/></option_set>"
		"<event event='3' option_set='o' multiplier='0.5' class='absolute'/>"
		"<event counter='${cluster}_x' path='/x'/></category></events>\0"
		"<captured protocol='680'><target name='t' cores='1'/><counters>"
		"<counter key='0x4' type='d_cnt0' event='4' count='1'/></counters></captured>\0"
		"<pmus><pmu pmnc_name='p' cpuid='1' core_name='c' pmnc_counters='2'/></pmus>");
	fuzz_seed(seed);
}
