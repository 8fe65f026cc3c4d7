// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/annotation.h"

/* The older format. */
#define GATORFS_RECORD 0x1c
#define GATORFS_COLOUR 0x1b
#define GATORFS_LINE_MAX 65536

enum gatorfs_code {
	GATORFS_PICTURE = 4,
	GATORFS_MARKER,
	GATORFS_TEXT,
	GATORFS_CHANNEL,
	GATORFS_GROUP,
};

/*
 * Reads one unit from the front of @input, and fills @annotation if that was a message; its kind
 * stays 0 otherwise. Where the unit is not yet whole, it leaves @input bad.
 */
typedef void read_fn(struct gator_annotation_stream *stream, struct gator_cursor *input,
		     struct gator_annotation *annotation);

static int32_t read_int(struct gator_cursor *body)
{
	return (int32_t)gator_cursor_packed(body);
}

static struct gator_colour read_colour(struct gator_cursor *body)
{
	uint32_t bytes = gator_cursor_fixed(body, 4);

	return (struct gator_colour){ bytes, bytes >> 8, bytes >> 16, bytes >> 24 };
}

static struct gator_span read_cstring(struct gator_cursor *body)
{
	const char *text = gator_cursor_cstring(body);

	return (struct gator_span){ text, strlen(text) };
}

static struct gator_span read_rest(struct gator_cursor *body)
{
	return gator_cursor_bytes(body, gator_cursor_left(body));
}

static struct gator_span span_since(const uint8_t *start, const struct gator_cursor *body)
{
	return (struct gator_span){ (const char *)start, body->at - start };
}

static int32_t read_count(struct gator_cursor *body)
{
	int32_t count = read_int(body);

	if (count < 0)
		gator_cursor_fail(body);
	return count;
}

static void read_dependencies(struct gator_cursor *body, struct gator_annotation *annotation)
{
	const uint8_t *start;

	annotation->parent = read_int(body);
	annotation->dependency_count = read_count(body);
	start = body->at;
	for (int32_t i = 0; i < annotation->dependency_count && !body->bad; i++)
		gator_cursor_packed(body);
	annotation->dependencies = span_since(start, body);
}

static void read_counter(struct gator_cursor *body, struct gator_annotation *annotation)
{
	struct gator_annotation_counter *counter = &annotation->counter;
	const uint8_t *start;

	annotation->id = read_int(body);
	counter->per_core = read_int(body);
	counter->class = read_int(body);
	counter->display = read_int(body);
	counter->scale = read_int(body);
	if (counter->scale < 1)
		counter->scale = 1;
	counter->composition = read_int(body);
	counter->rendering = read_int(body);
	counter->average_selection = read_int(body);
	counter->average_cores = read_int(body);
	counter->percentage = read_int(body);
	counter->activity_count = read_count(body);
	counter->cores = read_int(body);
	annotation->colour = read_colour(body);
	start = body->at;
	for (int32_t i = 0; i < counter->activity_count && !body->bad; i++) {
		gator_cursor_cstring(body);
		read_colour(body);
	}
	counter->activities = span_since(start, body);
	counter->title = read_cstring(body);
	counter->name = read_cstring(body);
	counter->units = read_cstring(body);
}

/*
 * The fields of each kind of message, in order:
 * t time, c channel, g group, C colour, x text to the end, X terminated text, I image to the end,
 * K a counter's definition, o core, i id, v value, h thread, V view, T track, j job, p parent,
 * d duration, D dependencies.
 */
static const char *const layouts[] = {
	[GATOR_ANNOTATION_TEXT] = "tcx",
	[GATOR_ANNOTATION_COLOUR_TEXT] = "tcCx",
	[GATOR_ANNOTATION_CHANNEL] = "tcgx",
	[GATOR_ANNOTATION_GROUP] = "tgx",
	[GATOR_ANNOTATION_PICTURE] = "tXI",
	[GATOR_ANNOTATION_MARKER] = "tx",
	[GATOR_ANNOTATION_COLOUR_MARKER] = "tCx",
	[GATOR_ANNOTATION_COUNTER] = "Kx",
	[GATOR_ANNOTATION_VALUE] = "toiv",
	[GATOR_ANNOTATION_ACTIVITY] = "toivh",
	[GATOR_ANNOTATION_TRACK] = "VTpx",
	[GATOR_ANNOTATION_JOB] = "VjTtdCDx",
	[GATOR_ANNOTATION_VIEW] = "Vx",
	[GATOR_ANNOTATION_JOB_BEGIN] = "VjTtCx",
	[GATOR_ANNOTATION_JOB_DEPENDENCIES] = "VjtD",
	[GATOR_ANNOTATION_JOB_END] = "Vjt",
};

static void read_field(char field, struct gator_cursor *body, struct gator_annotation *annotation)
{
	switch (field) {
	case 't':
		annotation->time = gator_cursor_packed(body);
		break;
	case 'c':
		annotation->channel = read_int(body);
		break;
	case 'g':
		annotation->group = read_int(body);
		break;
	case 'C':
		annotation->colour = read_colour(body);
		break;
	case 'x':
		annotation->text = read_rest(body);
		break;
	case 'X':
		annotation->text = read_cstring(body);
		break;
	case 'I':
		annotation->image = read_rest(body);
		break;
	case 'K':
		read_counter(body, annotation);
		break;
	case 'o':
		annotation->core = read_int(body);
		break;
	case 'i':
		annotation->id = read_int(body);
		break;
	case 'v':
		annotation->value = gator_cursor_packed(body);
		break;
	case 'h':
		annotation->thread = read_int(body);
		break;
	case 'V':
		annotation->view = read_int(body);
		break;
	case 'T':
		annotation->track = read_int(body);
		break;
	case 'j':
		annotation->job = read_int(body);
		break;
	case 'p':
		annotation->parent = read_int(body);
		break;
	case 'd':
		annotation->duration = gator_cursor_packed(body);
		break;
	case 'D':
		read_dependencies(body, annotation);
		break;
	}
}

bool gator_annotation_is_opening(const void *bytes)
{
	const char *text = bytes;

	return !memcmp(text, "ANNOTATE ", 9) && text[9] >= '3' && text[9] <= '9' &&
	       text[10] == '\n';
}

static void read_opening(struct gator_annotation_stream *stream, struct gator_cursor *input)
{
	struct gator_span opening = gator_cursor_bytes(input, GATOR_ANNOTATION_OPENING);
	struct gator_cursor ids;

	if (input->bad)
		return;
	ids = gator_cursor_over(opening.data + opening.size - 9, 9);
	stream->opened = true;
	stream->tid = gator_cursor_fixed(&ids, 4);
	stream->pid = gator_cursor_fixed(&ids, 4);
	stream->global_ids = gator_cursor_fixed(&ids, 1);
	if (!gator_annotation_is_opening(opening.data))
		stream->skip = UINT64_MAX;
}

/* Reads @size bytes, or arranges for them to be skipped if they are too many to hold. */
static struct gator_span read_bounded(struct gator_annotation_stream *stream,
				      struct gator_cursor *input, uint32_t size)
{
	if (size <= GATOR_ANNOTATION_MAX)
		return gator_cursor_bytes(input, size);
	stream->skip = size;
	stream->damaged++;
	return (struct gator_span){ 0 };
}

static void read_message(struct gator_annotation_stream *stream, struct gator_cursor *input,
			 struct gator_annotation *annotation)
{
	struct gator_cursor body;
	struct gator_span bytes;
	uint8_t code;

	if (!stream->opened) {
		read_opening(stream, input);
		return;
	}
	code = gator_cursor_fixed(input, 1);
	bytes = read_bounded(stream, input, gator_cursor_fixed(input, 4));
	if (input->bad || stream->skip || code >= ARRAY_SIZE(layouts) || !layouts[code])
		return;
	body = gator_cursor_over(bytes.data, bytes.size);
	for (const char *field = layouts[code]; *field; field++)
		read_field(*field, &body, annotation);
	if (body.bad) {
		stream->damaged++;
		return;
	}
	annotation->kind = code;
	annotation->tid = stream->tid;
	annotation->pid = stream->pid;
	annotation->global_ids = stream->global_ids;
}

/* Sets the text and the @plain kind or, if the text starts with a colour, the kind after it. */
static void set_text(struct gator_annotation *annotation, enum gator_annotation_kind plain,
		     struct gator_span text)
{
	annotation->kind = plain;
	annotation->text = text;
	if (text.size < 4 || text.data[0] != GATORFS_COLOUR)
		return;
	annotation->kind = plain + 1;
	annotation->colour =
		(struct gator_colour){ text.data[1], text.data[2], text.data[3], GATORFS_COLOUR };
	annotation->text = (struct gator_span){ text.data + 4, text.size - 4 };
}

static struct gator_span read_counted(struct gator_cursor *input)
{
	return gator_cursor_bytes(input, gator_cursor_fixed(input, 2));
}

static void read_gatorfs_record(struct gator_annotation_stream *stream, struct gator_cursor *input,
				struct gator_annotation *annotation)
{
	switch (gator_cursor_fixed(input, 2) >> 8) {
	case GATORFS_PICTURE:
		annotation->text = read_counted(input);
		annotation->image = read_bounded(stream, input, gator_cursor_fixed(input, 4));
		if (!stream->skip)
			annotation->kind = GATOR_ANNOTATION_PICTURE;
		break;
	case GATORFS_MARKER:
		set_text(annotation, GATOR_ANNOTATION_MARKER, read_counted(input));
		break;
	case GATORFS_TEXT:
		annotation->channel = (int32_t)gator_cursor_fixed(input, 4);
		set_text(annotation, GATOR_ANNOTATION_TEXT, read_counted(input));
		break;
	case GATORFS_CHANNEL:
		annotation->kind = GATOR_ANNOTATION_CHANNEL;
		annotation->channel = (int32_t)gator_cursor_fixed(input, 4);
		annotation->group = (int32_t)gator_cursor_fixed(input, 4);
		annotation->text = read_counted(input);
		break;
	case GATORFS_GROUP:
		annotation->kind = GATOR_ANNOTATION_GROUP;
		annotation->group = (int32_t)gator_cursor_fixed(input, 4);
		annotation->text = read_counted(input);
		break;
	default:
		stream->damaged += !input->bad;
	}
}

/* A line ends at a newline, where a record starts, or at the greatest length. */
static void read_gatorfs_line(struct gator_annotation_stream *stream, struct gator_cursor *input,
			      struct gator_annotation *annotation)
{
	size_t left = gator_cursor_left(input);
	size_t length = stream->scanned;

	/* The bytes of a colour may be any. */
	if (!length && *input->at == GATORFS_COLOUR)
		length = 4;
	while (length < left && length < GATORFS_LINE_MAX && input->at[length] != '\n' &&
	       input->at[length] != GATORFS_RECORD)
		length++;
	stream->scanned = length < left ? 0 : length;
	if (length >= left) {
		gator_cursor_fail(input);
		return;
	}
	set_text(annotation, GATOR_ANNOTATION_TEXT, gator_cursor_bytes(input, length));
	input->at += *input->at == '\n';
}

static void read_gatorfs(struct gator_annotation_stream *stream, struct gator_cursor *input,
			 struct gator_annotation *annotation)
{
	annotation->time = stream->time;
	if (*input->at == GATORFS_RECORD)
		read_gatorfs_record(stream, input, annotation);
	else
		read_gatorfs_line(stream, input, annotation);
}

/* stream->time is when the first pending byte was written, and @time when @bytes were. */
static int feed(struct gator_annotation_stream *stream, const void *bytes, size_t size,
		uint64_t time, read_fn *read_unit, gator_annotation_fn deliver, void *context)
{
	struct gator_buffer *pending = &stream->pending;
	bool buffered = gator_buffer_size(pending);
	struct gator_cursor input;
	int status = 0;

	if (!size)
		return 0;
	if (buffered && gator_buffer_append(pending, bytes, size))
		return -ENOMEM;
	if (buffered) {
		input = gator_cursor_over(gator_buffer_front(pending), gator_buffer_size(pending));
	} else {
		input = gator_cursor_over(bytes, size);
		stream->time = time;
	}
	while (!status && gator_cursor_left(&input)) {
		struct gator_annotation annotation = { 0 };
		struct gator_cursor next = input;
		size_t left = gator_cursor_left(&input);
		size_t skipped = stream->skip < left ? stream->skip : left;

		if (skipped) {
			stream->skip -= skipped;
			input.at += skipped;
			continue;
		}
		read_unit(stream, &next, &annotation);
		if (next.bad)
			break;
		input = next;
		stream->time = time;
		if (annotation.kind)
			status = deliver(context, &annotation);
	}
	if (buffered)
		gator_buffer_consume(pending,
				     gator_buffer_size(pending) - gator_cursor_left(&input));
	else if (gator_cursor_left(&input) &&
		 gator_buffer_append(pending, input.at, gator_cursor_left(&input)))
		return -ENOMEM;
	return status;
}

int gator_annotation_feed(struct gator_annotation_stream *stream, const void *bytes, size_t size,
			  gator_annotation_fn deliver, void *context)
{
	return feed(stream, bytes, size, 0, read_message, deliver, context);
}

int gator_annotation_feed_gatorfs(struct gator_annotation_stream *stream, const void *bytes,
				  size_t size, uint64_t time, gator_annotation_fn deliver,
				  void *context)
{
	struct gator_buffer *pending = &stream->pending;
	struct gator_annotation annotation = { .time = stream->time };
	struct gator_span rest = { .size = gator_buffer_size(pending) };
	int status = 0;

	if (size)
		return feed(stream, bytes, size, time, read_gatorfs, deliver, context);
	if (stream->scanned) {
		rest.data = gator_buffer_front(pending);
		set_text(&annotation, GATOR_ANNOTATION_TEXT, rest);
		status = deliver(context, &annotation);
	} else if (rest.size) {
		stream->damaged++;
	}
	gator_buffer_clear(pending);
	stream->scanned = 0;
	stream->skip = 0;
	return status;
}

void gator_annotation_stream_clear(struct gator_annotation_stream *stream)
{
	gator_buffer_clear(&stream->pending);
	memset(stream, 0, sizeof(*stream));
}
