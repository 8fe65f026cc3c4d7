// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <libxml/parser.h>
#include <stdarg.h>

#include "protocol/settings.h"
#include "xml/documents.h"
#include "xml/tree.h"

/* libxml2 itself refuses nesting deeper than 256. */
#define TAGS_MAX 500000
#define QUOTES_MAX 1024

#define SPACE " \t\r\n"
#define PADDING_MAX 256 /* of space around a word */

/*
 * A tree takes some thirty times the room of a short tag, and libxml2 compares each attribute of
 * an element with every other, so both are bounded before it starts.
 */
static int check_limits(const char *text, size_t size, struct gator_error *error)
{
	size_t tags = 0;
	size_t quotes = 0;

	if (size > GATOR_XML_MAX)
		return gator_fail(error, -EFBIG, "the XML is larger than %u MiB",
				  GATOR_XML_MAX >> 20);
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '<') {
			quotes = 0;
			if (++tags > TAGS_MAX)
				return gator_fail(error, -EFBIG, "the XML has more than %d tags",
						  TAGS_MAX);
		} else if ((text[i] == '"' || text[i] == '\'') && ++quotes > QUOTES_MAX) {
			return gator_fail(error, -EFBIG,
					  "an XML element has more than %d attributes",
					  QUOTES_MAX / 2);
		}
	}
	return 0;
}

static void note_error(void *context, const xmlError *fault)
{
	struct gator_xml_reader *reader = context;
	const char *message = fault->message ? fault->message : "out of memory";

	if (fault->level == XML_ERR_FATAL && !reader->status)
		reader->status = gator_fail(reader->error, -EINVAL, "line %d: bad XML: %.*s",
					    fault->line, (int)strcspn(message, "\n"), message);
}

/* Without a DTD no entity can be declared, so nothing expands and nothing outside is read. */
static void refuse_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
			   const xmlChar *system_id)
{
	xmlParserCtxt *parser = context;
	struct gator_xml_reader *reader = parser->_private;

	(void)name;
	(void)public_id;
	(void)system_id;
	if (*parser->input->cur != '[')
		return;
	if (!reader->status)
		reader->status = gator_fail(reader->error, -EINVAL,
					    "line %d: declarations in a DOCTYPE are not accepted",
					    parser->input->line);
	xmlStopParser(parser);
}

static xmlDoc *read_document(const char *text, size_t size, struct gator_error *error)
{
	struct gator_xml_reader reader = { .error = error };
	xmlParserCtxt *parser = xmlNewParserCtxt();
	xmlDoc *doc;

	if (!parser) {
		gator_xml_no_memory(&reader);
		return NULL;
	}
	parser->_private = &reader;
	parser->sax->internalSubset = refuse_doctype;
	parser->sax->comment = NULL;
	xmlSetStructuredErrorFunc(&reader, (xmlStructuredErrorFunc)note_error);
	doc = xmlCtxtReadMemory(parser, text, (int)size, NULL, NULL,
				XML_PARSE_NONET | XML_PARSE_NOBLANKS | XML_PARSE_NOCDATA |
					XML_PARSE_BIG_LINES);
	xmlSetStructuredErrorFunc(NULL, NULL);
	xmlFreeParserCtxt(parser);
	if (doc && !reader.status)
		return doc;
	if (!reader.status)
		gator_fail(error, -EINVAL, "bad XML");
	xmlFreeDoc(doc);
	return NULL;
}

xmlNode *gator_xml_parse(const void *text, size_t size, const char *root, struct gator_error *error)
{
	const char *start = text;
	xmlNode *node;
	xmlDoc *doc;

	/* XML allows nothing before the declaration, but pasted text often has a blank line. */
	for (; size && isspace((unsigned char)*start); size--)
		start++;
	if (!size) {
		gator_fail(error, -EINVAL, "the XML is empty");
		return NULL;
	}
	if (check_limits(start, size, error))
		return NULL;
	doc = read_document(start, size, error);
	if (!doc)
		return NULL;
	node = xmlDocGetRootElement(doc);
	if (!root || gator_xml_is(node, root))
		return node;
	gator_fail(error, -EINVAL, "expected <%s>, found <%s>", root, (const char *)node->name);
	xmlFreeDoc(doc);
	return NULL;
}

void gator_xml_free(xmlNode *root)
{
	if (root)
		xmlFreeDoc(root->doc);
}

bool gator_xml_is(const xmlNode *node, const char *name)
{
	return node->type == XML_ELEMENT_NODE && !strcasecmp((const char *)node->name, name);
}

xmlNode *gator_xml_next(xmlNode *node, const char *name)
{
	while (node && !gator_xml_is(node, name))
		node = node->next;
	return node;
}

const char *gator_xml_get(const xmlNode *node, const char *name)
{
	for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
		const xmlNode *value = attribute->children;

		if (!strcasecmp((const char *)attribute->name, name))
			return value && value->content ? (const char *)value->content : "";
	}
	return "";
}

void gator_xml_fail(struct gator_xml_reader *reader, const xmlNode *node, const char *format, ...)
{
	char text[sizeof(reader->error->text)];
	va_list arguments;

	if (reader->status)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	reader->status = gator_fail(reader->error, -EINVAL, "line %ld: <%s>: %s",
				    xmlGetLineNo(node), (const char *)node->name, text);
}

void gator_xml_no_memory(struct gator_xml_reader *reader)
{
	if (!reader->status)
		reader->status = gator_fail(reader->error, -ENOMEM, "out of memory reading XML");
}

bool gator_xml_word(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
		    char *out, size_t size)
{
	const char *value = gator_xml_get(node, name);
	size_t length = strnlen(value, size + PADDING_MAX);

	if (length < size + PADDING_MAX) {
		value += strspn(value, SPACE);
		length = strlen(value);
		while (length && strchr(SPACE, value[length - 1]))
			length--;
	}
	if (length >= size) {
		gator_xml_fail(reader, node, "%s is longer than %zu bytes", name, size - 1);
		length = 0;
	}
	memcpy(out, value, length);
	out[length] = '\0';
	return length;
}

bool gator_xml_require(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
		       char *out, size_t size)
{
	if (gator_xml_word(reader, node, name, out, size))
		return true;
	gator_xml_fail(reader, node, "the attribute %s is missing", name);
	return false;
}

bool gator_xml_parse_number(const char *text, int base, uint64_t *value)
{
	char *end;

	if (!isxdigit((unsigned char)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, base);
	return !*end && !errno;
}

uint64_t gator_xml_number(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
			  int base, uint64_t most, uint64_t fallback)
{
	char word[64];
	uint64_t value;

	if (!gator_xml_word(reader, node, name, word, sizeof(word)))
		return fallback;
	if (gator_xml_parse_number(word, base, &value) && value <= most)
		return value;
	gator_xml_fail(reader, node,
		       base == 16 ? "%s=\"%s\" is not a hex number up to 0x%llx" :
				    "%s=\"%s\" is not a whole number from 0 to %llu",
		       name, word, (unsigned long long)most);
	return fallback;
}

int64_t gator_xml_event(struct gator_xml_reader *reader, const xmlNode *node)
{
	uint64_t event;

	if (!strcmp(gator_xml_get(node, "event"), "-1"))
		return GATOR_NO_EVENT;
	event = gator_xml_number(reader, node, "event", 16, UINT64_MAX, UINT64_MAX);
	/* Arm's tools write "none" as -1 in 32 bits. */
	return event == UINT32_MAX || event > INT64_MAX ? GATOR_NO_EVENT : (int64_t)event;
}

bool gator_xml_flag(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
		    bool fallback)
{
	struct gator_error ignored;
	char word[64];
	bool value;

	if (!gator_xml_word(reader, node, name, word, sizeof(word)))
		return fallback;
	if (!gator_parse_boolean(word, &value, &ignored))
		return value;
	gator_xml_fail(reader, node, "%s=\"%s\" is neither yes nor no", name, word);
	return fallback;
}

int gator_xml_choice(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
		     const char *const *choices, int fallback)
{
	char expected[256] = "";
	char word[64];

	if (!gator_xml_word(reader, node, name, word, sizeof(word)))
		return fallback;
	for (int i = 0; choices[i]; i++)
		if (!strcasecmp(word, choices[i]))
			return i;
	for (int i = 0; choices[i]; i++) {
		size_t used = strlen(expected);

		snprintf(expected + used, sizeof(expected) - used, "%s%s", i ? ", " : "",
			 choices[i]);
	}
	gator_xml_fail(reader, node, "%s=\"%s\" is not one of %s", name, word, expected);
	return fallback;
}
