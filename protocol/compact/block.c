// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/block.h"

#include "protocol/pack.h"

#define RAW_DEFLATE (-MAX_WBITS)
#define MEMORY_LEVEL 6
#define TEXT_LEVEL 3
/*
 * A Huffman code costs some 25 bytes and 14,000 instructions. A column that is short, or holds a
 * small share of the symbols, shares the code of the next.
 */
#define OWN_CODE_MIN 128
#define OWN_CODE_SHARE 24
#define RUN_PROBES 32
#define RUN_COLUMN_MIN (2 * RUN_PROBES)
#define SMALL_BLOCK 2048

int gator_packer_init(struct gator_packer *packer)
{
	if (deflateInit2(&packer->symbols, 1, Z_DEFLATED, RAW_DEFLATE, MEMORY_LEVEL,
			 Z_HUFFMAN_ONLY) != Z_OK ||
	    deflateInit2(&packer->text, TEXT_LEVEL, Z_DEFLATED, RAW_DEFLATE, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return -ENOMEM;
	return 0;
}

void gator_packer_uninit(struct gator_packer *packer)
{
	deflateEnd(&packer->symbols);
	deflateEnd(&packer->text);
}

static size_t column_size(const struct gator_columns *columns, unsigned int column)
{
	return columns->at[column] - columns->start[column];
}

/* Huffman codes spend a bit on each symbol, which run lengths beat where few symbols differ. */
static bool has_runs(const uint8_t *symbols, size_t size)
{
	size_t step = size / RUN_PROBES;
	unsigned int changes = 0;

	for (size_t i = 0; i < RUN_PROBES; i++)
		changes += symbols[i * step] != symbols[i * step + 1];
	return changes <= RUN_PROBES / 8;
}

static bool deflate_column(z_stream *stream, const struct gator_columns *columns,
			   unsigned int column, int flush)
{
	stream->next_in = columns->start[column];
	stream->avail_in = column_size(columns, column);
	return deflate(stream, flush) >= Z_OK && stream->avail_out;
}

static bool deflate_symbols(z_stream *stream, const struct gator_columns *columns)
{
	size_t total = 0;
	size_t waiting = 0; /* symbols under the present code, but for those in runs */
	size_t least;
	bool small;
	int strategy;

	for (unsigned int column = 0; column < COLUMN_TEXT; column++)
		total += column_size(columns, column);
	if (!total)
		return true;
	least = total / OWN_CODE_SHARE > OWN_CODE_MIN ? total / OWN_CODE_SHARE : OWN_CODE_MIN;
	/* A change of strategy starts a new code, which a small block cannot afford. */
	small = total < SMALL_BLOCK;
	strategy = small ? Z_RLE : Z_HUFFMAN_ONLY;

	deflateReset(stream);
	for (unsigned int column = 0; column < COLUMN_TEXT; column++) {
		size_t size = column_size(columns, column);
		bool runs = size >= RUN_COLUMN_MIN && has_runs(columns->start[column], size);

		if (!size)
			continue;
		if (waiting >= least && !runs) {
			if (deflate(stream, Z_BLOCK) != Z_OK)
				return false;
			waiting = 0;
		}
		if (!small && size >= least)
			strategy = runs ? Z_RLE : Z_HUFFMAN_ONLY;
		if (deflateParams(stream, 1, strategy) != Z_OK ||
		    !deflate_column(stream, columns, column, Z_NO_FLUSH))
			return false;
		if (!runs)
			waiting += size;
		else if (!small)
			waiting = 0;
	}
	return deflate(stream, Z_FINISH) == Z_STREAM_END;
}

/* A partial flush makes all the text decodable, and is four bytes shorter than a full one. */
static bool deflate_text(z_stream *stream, const struct gator_columns *columns)
{
	for (unsigned int column = COLUMN_TEXT; column <= COLUMN_BYTES; column++)
		if (column_size(columns, column) &&
		    !deflate_column(stream, columns, column, Z_PARTIAL_FLUSH))
			return false;
	return true;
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

	set_output(&packer->symbols, out, end);
	if (!deflate_symbols(&packer->symbols, columns))
		return -EMSGSIZE;
	if (kind == BLOCK_FIRST)
		deflateReset(&packer->text);
	set_output(&packer->text, packer->symbols.next_out, end);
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

/* Reads the columns' sizes at *@in, and gives each column its memory. */
static int lay_out(struct gator_buffer *inflated, const uint8_t **in, const uint8_t *end,
		   struct gator_columns *columns, struct gator_error *error)
{
	int64_t room = (int64_t)BLOCK_INFLATED_MAX;
	int64_t sizes[COLUMNS] = { 0 };
	int64_t present;
	uint8_t *at;

	*in = gator_unpack(*in, end, &present);
	if (!*in || present >> (columns->format_1 ? COLUMNS - 2 : COLUMNS))
		return gator_fail(error, -EPROTO, "its list of columns is not valid");
	if (columns->format_1)
		present = present >> COLUMN_RUN << (COLUMN_RUN + 2) | present % (1 << COLUMN_RUN);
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

	at = gator_buffer_reserve(inflated, (int64_t)BLOCK_INFLATED_MAX - room + COLUMN_PADDING);
	if (!at)
		return gator_fail(error, -ENOMEM, "out of memory");
	for (unsigned int column = 0; column < COLUMNS; column++) {
		columns->at[column] = at;
		at += sizes[column];
		columns->end[column] = at;
	}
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

int gator_block_unpack(struct gator_unpacker *unpacker, const uint8_t *block, size_t size,
		       struct gator_columns *columns, struct gator_error *error)
{
	struct gator_block_header header;
	const uint8_t *in = block + sizeof(header);
	const uint8_t *end = block + size;
	size_t bits_size;
	int result;

	memcpy(&header, block, sizeof(header));
	if (crc32(0, in, end - in) != header.checksum)
		return gator_fail(error, -EPROTO, "its checksum is wrong");
	*columns = (struct gator_columns){ .format_1 = block[0] < BLOCK_NEXT };
	result = lay_out(&unpacker->inflated, &in, end, columns, error);
	if (result)
		return result;
	bits_size = columns->end[COLUMN_BITS] - columns->at[COLUMN_BITS];
	if (bits_size > (size_t)(end - in))
		return gator_fail(error, -EPROTO, "it is shorter than its columns");

	inflateReset(&unpacker->symbols);
	result = inflate_columns(&unpacker->symbols, in + bits_size, end, columns, 0,
				 COLUMN_TEXT - 1, error);
	if (result)
		return result;
	if (gator_block_is_first(block))
		inflateReset(&unpacker->text);
	result = inflate_columns(&unpacker->text, unpacker->symbols.next_in, end, columns,
				 COLUMN_TEXT, COLUMN_BYTES, error);
	if (result)
		return result;
	if (unpacker->text.avail_in)
		return gator_fail(error, -EPROTO, "it is longer than its columns");
	memcpy(columns->at[COLUMN_BITS], in, bits_size);
	return 0;
}
