// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "xml/builtin.h"
#include "xml/tree.h"

/* The first is at the start of the one block that holds an entry's strings. */
static const size_t strings[] = {
	offsetof(struct gator_event, category),	   offsetof(struct gator_event, counter),
	offsetof(struct gator_event, counter_set), offsetof(struct gator_event, title),
	offsetof(struct gator_event, name),	   offsetof(struct gator_event, mnemonic),
	offsetof(struct gator_event, description), offsetof(struct gator_event, units),
	offsetof(struct gator_event, display),	   offsetof(struct gator_event, path),
	offsetof(struct gator_event, regex),
};

static const char **string_at(struct gator_event *event, size_t index)
{
	return (const char **)((char *)event + strings[index]);
}

void gator_event_complete(struct gator_event *event)
{
	static const char *const displays[] = {
		[GATOR_CLASS_DELTA] = "accumulate",
		[GATOR_CLASS_INCIDENT] = "accumulate",
		[GATOR_CLASS_ABSOLUTE] = "maximum",
		[GATOR_CLASS_ACTIVITY] = "average",
	};

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		if (!*string_at(event, i))
			*string_at(event, i) = "";
	if (!*event->display)
		event->display = displays[event->class];
	if (!event->multiplier)
		event->multiplier = 1;
}

int gator_catalogue_add(struct gator_catalogue *catalogue, const struct gator_event *event)
{
	struct gator_event copy = *event;
	size_t size = 0;
	char *block;

	/* The array doubles whenever its count reaches a power of two. */
	if (!(catalogue->count & (catalogue->count - 1))) {
		struct gator_event *events =
			reallocarray(catalogue->events, catalogue->count ? 2 * catalogue->count : 1,
				     sizeof(copy));

		if (!events)
			return -ENOMEM;
		catalogue->events = events;
	}
	gator_event_complete(&copy);
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		size += strlen(*string_at(&copy, i)) + 1;
	block = malloc(size);
	if (!block)
		return -ENOMEM;
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		const char *original = *string_at(&copy, i);

		*string_at(&copy, i) = block;
		block = stpcpy(block, original) + 1;
	}
	catalogue->events[catalogue->count++] = copy;
	return 0;
}

const struct gator_event *gator_catalogue_find(const struct gator_catalogue *catalogue,
					       const char *counter, int64_t event)
{
	size_t set = gator_slot_set_length(counter);

	for (size_t i = catalogue->count; i--;) {
		const struct gator_event *entry = &catalogue->events[i];

		if (*entry->counter) {
			if (!strcasecmp(entry->counter, counter))
				return entry;
		} else if (entry->event == event && event >= 0 &&
			   !strncasecmp(entry->counter_set, counter, set) &&
			   !entry->counter_set[set]) {
			return entry;
		}
	}
	return NULL;
}

void gator_catalogue_clear(struct gator_catalogue *catalogue)
{
	for (size_t i = 0; i < catalogue->count; i++)
		free((char *)catalogue->events[i].category);
	free(catalogue->events);
	gator_xml_free(catalogue->kept);
	memset(catalogue, 0, sizeof(*catalogue));
}
