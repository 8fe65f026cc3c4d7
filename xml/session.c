// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The session document. */
#include "xml/documents.h"
#include "xml/tree.h"

#define IMAGES_MAX 4096

static const char *const versions[] = { "1", "2", NULL };
static const char *const buffer_modes[] = { "streaming", "small", "normal", "large", NULL };
static const uint32_t buffer_sizes[] = { 0, 1, 4, 16 };
static const char *const rate_names[] = { "none", "low", "normal", "high", NULL };
static const uint32_t rates[] = { 0, 101, 1009, 10007 };

static const char *nearest_rate(uint32_t rate)
{
	size_t i = rate ? 1 : 0;

	/* The rates are a factor of ten apart, so the middle is at about three times. */
	while (i + 1 < ARRAY_SIZE(rates) && rate > 3 * rates[i])
		i++;
	return rate_names[i];
}

int gator_session_build(const struct gator_session *session, struct gator_buffer *out)
{
	xmlNode *root = gator_xml_start("session");
	size_t mode = 0;

	while (mode + 1 < ARRAY_SIZE(buffer_sizes) && session->buffer_mib > buffer_sizes[mode])
		mode++;
	gator_xml_set(root, "version", "1");
	gator_xml_set(root, "buffer_mode", buffer_modes[mode]);
	gator_xml_set(root, "sample_rate", nearest_rate(session->rate));
	gator_xml_set(root, "call_stack_unwinding", session->unwind ? "yes" : "no");
	gator_xml_set_decimal(root, "duration", session->duration);
	gator_xml_set_decimal(root, "live_rate", session->live_rate);
	gator_xml_set_flag(root, "exclude_kernel_events", session->exclude_kernel);
	gator_xml_set_flag(root, "stop_gator", session->stop_on_exit);
	gator_xml_set(root, "capture_command", session->command);
	gator_xml_set(root, "capture_working_dir", session->working_dir);
	gator_xml_set(root, "capture_user", session->user);
	for (size_t i = 0; i < session->image_count; i++)
		gator_xml_set(gator_xml_add(root, "image"), "path", session->images[i]);
	return gator_xml_finish(root, out);
}

static int required_choice(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
			   const char *const *choices)
{
	char word[64];

	gator_xml_require(reader, node, name, word, sizeof(word));
	return gator_xml_choice(reader, node, name, choices, 0);
}

static char *copy_text(struct gator_xml_reader *reader, const xmlNode *node, const char *name)
{
	const char *value = gator_xml_get(node, name);
	char *copy = *value ? strdup(value) : NULL;

	if (*value && !copy)
		gator_xml_no_memory(reader);
	return copy;
}

static void add_image(struct gator_xml_reader *reader, const xmlNode *node,
		      struct gator_session *session)
{
	char **images;

	if (session->image_count == IMAGES_MAX) {
		gator_xml_fail(reader, node, "more than %d images", IMAGES_MAX);
		return;
	}
	images = reallocarray(session->images, session->image_count + 1, sizeof(*images));
	if (!images) {
		gator_xml_no_memory(reader);
		return;
	}
	session->images = images;
	images[session->image_count] = copy_text(reader, node, "path");
	if (images[session->image_count])
		session->image_count++;
}

int gator_session_parse(struct gator_session *session, const void *text, size_t size,
			struct gator_error *error)
{
	struct gator_xml_reader reader = { .error = error };
	xmlNode *root = gator_xml_parse(text, size, "session", error);
	struct gator_session parsed = { 0 };
	xmlNode *image;

	if (!root)
		return -EINVAL;
	required_choice(&reader, root, "version", versions);
	parsed.buffer_mib =
		buffer_sizes[required_choice(&reader, root, "buffer_mode", buffer_modes)];
	parsed.rate = rates[required_choice(&reader, root, "sample_rate", rate_names)];
	parsed.duration = gator_xml_number(&reader, root, "duration", 10, INT32_MAX, 0);
	parsed.live_rate = gator_xml_number(&reader, root, "live_rate", 10, INT32_MAX, 0);
	parsed.unwind = gator_xml_flag(&reader, root, "call_stack_unwinding", false);
	parsed.exclude_kernel = gator_xml_flag(&reader, root, "exclude_kernel_events", false);
	parsed.stop_on_exit = gator_xml_flag(&reader, root, "stop_gator", false);
	parsed.command = copy_text(&reader, root, "capture_command");
	parsed.working_dir = copy_text(&reader, root, "capture_working_dir");
	parsed.user = copy_text(&reader, root, "capture_user");
	gator_xml_for_each(image, root, "image")
		add_image(&reader, image, &parsed);
	gator_xml_free(root);
	if (reader.status) {
		gator_session_clear(&parsed);
		return reader.status;
	}
	gator_session_clear(session);
	*session = parsed;
	return 0;
}

void gator_session_clear(struct gator_session *session)
{
	for (size_t i = 0; i < session->image_count; i++)
		free(session->images[i]);
	free(session->images);
	free(session->command);
	free(session->working_dir);
	free(session->user);
	memset(session, 0, sizeof(*session));
}
