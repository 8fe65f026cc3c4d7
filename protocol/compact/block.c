// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/block.h"

#include "protocol/pack.h"

#define RAW_DEFLATE (-MAX_WBITS)
#define MEMORY_LEVEL 6
#define TEXT_LEVEL 3
#define COLUMNS_NEW (COLUMN_BASE - COLUMN_RUN)

_Static_assert(BLOCK_INFLATED_MAX < 1 << RANKS_COLUMN_BITS, "any column's length can be coded");

int gator_packer_init(struct gator_packer *packer)
{
	int result = deflateInit2(&packer->text, TEXT_LEVEL, Z_DEFLATED, RAW_DEFLATE, MEMORY_LEVEL,
				  Z_DEFAULT_STRATEGY);

	return result == Z_OK ? 0 : -ENOMEM;
}

void gator_packer_uninit(struct gator_packer *packer)
{
	deflateEnd(&packer->text);
}

static size_t column_size(const struct gator_columns *columns, unsigned int column)
{
	return columns->at[column] - columns->start[column];
}

/* Returns where the codes end, or NULL if they might not fit before @end. */
static uint8_t *pack_symbols(struct gator_packer *packer, const struct gator_columns *columns,
			     uint8_t *start, const uint8_t *end)
{
	struct gator_columns out = { .at[COLUMN_BITS] = start };

	*start = 0;
	for (unsigned int column = 0; column < COLUMN_TEXT; column++) {
		size_t size = column_size(columns, column);

		if (size * RANKS_CODE_EACH + RANKS_CODE_EXTRA > (size_t)(end - out.at[COLUMN_BITS]))
			return NULL;
		if (size)
			gator_ranks_put(&packer->ranks[column], &out, columns->start[column], size);
	}
	return out.at[COLUMN_BITS] + (out.bits_used > 0);
}

/* A partial flush makes all the text decodable, and is four bytes shorter than a full one. */
static bool deflate_text(z_stream *stream, const struct gator_columns *columns)
{
	for (unsigned int column = COLUMN_TEXT; column <= COLUMN_BYTES; column++) {
		stream->next_in = columns->start[column];
		stream->avail_in = column_size(columns, column);
		if (stream->avail_in &&
		    (deflate(stream, Z_PARTIAL_FLUSH) < Z_OK || !stream->avail_out))
			return false;
	}
	return true;
}

static void forget_ranks(struct gator_ranks ranks[COLUMN_TEXT])
{
	for (unsigned int column = 0; column < COLUMN_TEXT; column++)
		gator_ranks_init(&ranks[column]);
}

/* A bit for each column that is not empty, then the sizes of those. */
static uint8_t *pack_sizes(uint8_t *out, const struct gator_columns *columns)
{
	int64_t present = 0;

	for (unsigned int column = 0; column < COLUMNS; column++)
		present |= (int64_t)(column_size(columns, column) > 0) << column;
	out = gator_pack(out, present);
	for (unsigned int column = 0; column < COLUMNS; column++)
		if (present >> column & 1)
			out = gator_pack(out, (int64_t)column_size(columns, column));
	return out;
}

static void set_output(z_stream *stream, uint8_t *start, const uint8_t *end)
{
	stream->next_out = start;
	stream->avail_out = end - start;
}

int gator_block_pack(struct gator_packer *packer, struct gator_columns *columns,
		     enum gator_block_kind kind)
{
	const uint8_t *end = packer->block + sizeof(packer->block);
	struct gator_block_header header;
	uint8_t *body = packer->block + sizeof(header);
	uint8_t *out = body;

	if (columns->bits_used)
		columns->at[COLUMN_BITS]++;
	out = pack_sizes(out, columns);
	out = mempcpy(out, columns->start[COLUMN_BITS], column_size(columns, COLUMN_BITS));

	if (kind == BLOCK_FIRST) {
		forget_ranks(packer->ranks);
		deflateReset(&packer->text);
	}
	out = pack_symbols(packer, columns, out, end);
	if (!out)
		return -EMSGSIZE;
	set_output(&packer->text, out, end);
	if (!deflate_text(&packer->text, columns))
		return -EMSGSIZE;
	out = packer->text.next_out;

	header.kind_and_size = kind | (out - packer->block) << 8;
	header.checksum = crc32(0, body, out - body);
	memcpy(packer->block, &header, sizeof(header));

	memcpy(columns->at, columns->start, sizeof(columns->at));
	*columns->at[COLUMN_BITS] = 0;
	columns->bits_used = 0;
	return (int)(out - packer->block);
}

int gator_unpacker_init(struct gator_unpacker *unpacker)
{
	if (inflateInit2(&unpacker->symbols, RAW_DEFLATE) != Z_OK ||
	    inflateInit2(&unpacker->text, RAW_DEFLATE) != Z_OK)
		return -ENOMEM;
	return 0;
}

void gator_unpacker_uninit(struct gator_unpacker *unpacker)
{
	inflateEnd(&unpacker->symbols);
	inflateEnd(&unpacker->text);
	gator_buffer_clear(&unpacker->inflated);
}

int gator_block_size(const uint8_t bytes[sizeof(struct gator_block_header)],
		     struct gator_error *error)
{
	struct gator_block_header header;
	int size;

	if (bytes[0] < BLOCK_NEXT_1 || bytes[0] > BLOCK_FIRST)
		return gator_fail(error, -EPROTO, "its kind, 0x%02x, is unknown", bytes[0]);
	memcpy(&header, bytes, sizeof(header));
	size = (int)(header.kind_and_size >> 8);
	if (size <= (int)sizeof(header) || size > GATOR_COMPACT_BLOCK_MAX)
		return gator_fail(error, -EPROTO, "its size, %d bytes, is outside %zu to %d", size,
				  sizeof(header) + 1, GATOR_COMPACT_BLOCK_MAX);
	return size;
}

/* Reads the sizes at *@in, and gives each column its memory. The rest is copied to the last. */
static int lay_out(struct gator_buffer *inflated, const uint8_t **in, const uint8_t *end,
		   struct gator_columns *columns, struct gator_error *error)
{
	int64_t room = (int64_t)BLOCK_INFLATED_MAX;
	int64_t sizes[COLUMNS] = { 0 };
	int64_t present;
	uint8_t *at;

	*in = gator_unpack(*in, end, &present);
	if (!*in || present >> (columns->format_1 ? COLUMNS - COLUMNS_NEW : COLUMNS))
		return gator_fail(error, -EPROTO, "its list of columns is not valid");
	if (columns->format_1)
		present = present >> COLUMN_RUN << COLUMN_BASE | present % (1 << COLUMN_RUN);
	for (unsigned int column = 0; column < COLUMNS; column++) {
		if (present >> column & 1)
			*in = gator_unpack(*in, end, &sizes[column]);
		if (!*in || sizes[column] < 0)
			return gator_fail(error, -EPROTO, "column %u has no valid size", column);
		if (sizes[column] > room)
			return gator_fail(error, -EPROTO, "it inflates to more than %d bytes",
					  BLOCK_INFLATED_MAX);
		room -= sizes[column];
	}
	if (sizes[COLUMN_BITS] > end - *in)
		return gator_fail(error, -EPROTO, "it is shorter than its columns");

	at = gator_buffer_reserve(inflated, (int64_t)BLOCK_INFLATED_MAX - room + 1 + (end - *in) +
						    COLUMN_PADDING);
	if (!at)
		return gator_fail(error, -ENOMEM, "out of memory");
	for (unsigned int column = 0; column < COLUMNS; column++) {
		columns->at[column] = at;
		at += sizes[column];
		columns->end[column] = at;
		at += column == COLUMN_BYTES; /* zlib's spare byte */
	}
	memset(mempcpy(columns->at[COLUMN_BITS], *in, end - *in), 0, COLUMN_PADDING);
	*in += sizes[COLUMN_BITS];
	return 0;
}

/* Fills columns @first to @last exactly. zlib gets a spare byte, which shows if there is more. */
static int inflate_columns(z_stream *stream, const uint8_t *in, const uint8_t *end,
			   struct gator_columns *columns, unsigned int first, unsigned int last,
			   struct gator_error *error)
{
	bool whole = first == 0;
	int result;

	stream->next_in = in;
	stream->avail_in = end - in;
	if (columns->at[first] == columns->end[last])
		return 0;
	set_output(stream, columns->at[first], columns->end[last] + 1);
	result = inflate(stream, whole ? Z_FINISH : Z_SYNC_FLUSH);
	if (result == Z_MEM_ERROR)
		return gator_fail(error, -ENOMEM, "out of memory");
	if (result == Z_DATA_ERROR)
		return gator_fail(error, -EPROTO, "zlib: %s", stream->msg);
	if (result != (whole ? Z_STREAM_END : Z_OK) || stream->avail_out != 1)
		return gator_fail(error, -EPROTO, "it does not inflate to the size that it states");
	return 0;
}

/* The codes at *@in have a padded copy after COLUMN_BITS. */
static int unpack_symbols(struct gator_unpacker *unpacker, const uint8_t **in, const uint8_t *end,
			  struct gator_columns *columns, struct gator_error *error)
{
	uint8_t *start = columns->end[COLUMN_BITS];
	struct gator_columns codes = { .at[COLUMN_BITS] = start,
				       .end[COLUMN_BITS] = start + (end - *in) };

	for (unsigned int column = 0; column < COLUMN_TEXT; column++) {
		size_t size = columns->end[column] - columns->at[column];

		if (size)
			gator_ranks_get(&unpacker->ranks[column], &codes, columns->at[column],
					size);
		if (codes.damaged)
			return gator_fail(error, -EPROTO, "column %u has no valid code", column);
	}
	*in += codes.at[COLUMN_BITS] - start + (codes.bits_used > 0);
	return 0;
}

static int inflate_symbols(z_stream *stream, const uint8_t **in, const uint8_t *end,
			   struct gator_columns *columns, struct gator_error *error)
{
	int result;

	inflateReset(stream);
	result = inflate_columns(stream, *in, end, columns, 0, COLUMN_TEXT - 1, error);
	*in = stream->next_in;
	return result;
}

int gator_block_unpack(struct gator_unpacker *unpacker, const uint8_t *block, size_t size,
		       struct gator_columns *columns, struct gator_error *error)
{
	struct gator_block_header header;
	const uint8_t *in = block + sizeof(header);
	const uint8_t *end = block + size;
	int result;

	memcpy(&header, block, sizeof(header));
	if (crc32(0, in, end - in) != header.checksum)
		return gator_fail(error, -EPROTO, "its checksum is wrong");
	if (gator_block_is_first(block)) {
		forget_ranks(unpacker->ranks);
		inflateReset(&unpacker->text);
	}
	*columns = (struct gator_columns){ .format_1 = block[0] < BLOCK_NEXT };
	result = lay_out(&unpacker->inflated, &in, end, columns, error);
	if (!result)
		result = columns->format_1 ?
				 inflate_symbols(&unpacker->symbols, &in, end, columns, error) :
				 unpack_symbols(unpacker, &in, end, columns, error);
	if (!result)
		result = inflate_columns(&unpacker->text, in, end, columns, COLUMN_TEXT,
					 COLUMN_BYTES, error);
	if (!result && unpacker->text.avail_in)
		return gator_fail(error, -EPROTO, "it is longer than its columns");
	return result;
}
