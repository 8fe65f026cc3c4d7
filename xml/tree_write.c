// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <libxml/chvalid.h>

#include "xml/tree.h"

static void mark_failed(xmlNode *node)
{
	node->doc->_private = node->doc;
}

bool gator_xml_failed(const xmlNode *root)
{
	return !root || root->doc->_private;
}

xmlNode *gator_xml_start(const char *root)
{
	xmlDoc *doc = xmlNewDoc(BAD_CAST "1.0");
	xmlNode *node = doc ? xmlNewDocNode(doc, NULL, BAD_CAST root, NULL) : NULL;

	if (node)
		xmlDocSetRootElement(doc, node);
	else
		xmlFreeDoc(doc);
	return node;
}

static xmlNode *attach(xmlNode *parent, xmlNode *child)
{
	if (!child) {
		mark_failed(parent);
		return NULL;
	}
	return xmlAddChild(parent, child);
}

xmlNode *gator_xml_add(xmlNode *parent, const char *name)
{
	return parent ? attach(parent, xmlNewDocNode(parent->doc, NULL, BAD_CAST name, NULL)) :
			NULL;
}

xmlNode *gator_xml_add_copy(xmlNode *parent, xmlNode *original)
{
	return parent ? attach(parent, xmlDocCopyNode(original, parent->doc, 1)) : NULL;
}

/* The length of the character at @text if XML can hold it, else 0. */
static int character_length(const xmlChar *text, size_t left)
{
	static const int least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	int length = left < 4 ? (int)left : 4;
	int character;

	if ((*text & 0xc0) == 0x80 || *text >= 0xf8)
		return 0;
	character = xmlGetUTF8Char(text, &length);
	return xmlIsCharQ(character) && character >= least[length] ? length : 0;
}

/* Sensors, device trees and error messages hold any bytes. Returns a copy to free, or NULL. */
static xmlChar *make_safe(const char *text)
{
	xmlChar *copy = (xmlChar *)strdup(text);
	size_t size = strlen(text);

	for (size_t i = 0; copy && i < size;) {
		int length =
			copy[i] >= ' ' && copy[i] < 0x80 ? 1 : character_length(copy + i, size - i);

		if (length)
			i += length;
		else
			copy[i++] = '?';
	}
	return copy;
}

void gator_xml_add_text(xmlNode *node, const char *text)
{
	xmlChar *safe;

	if (!node || !text || !*text)
		return;
	safe = make_safe(text);
	attach(node, safe ? xmlNewDocText(node->doc, safe) : NULL);
	free(safe);
}

void gator_xml_set(xmlNode *node, const char *name, const char *value)
{
	xmlChar *safe;

	if (!node || !value || !*value)
		return;
	safe = make_safe(value);
	if (!safe || !xmlSetProp(node, BAD_CAST name, safe))
		mark_failed(node);
	free(safe);
}

void gator_xml_set_decimal(xmlNode *node, const char *name, uint64_t value)
{
	char text[24];

	snprintf(text, sizeof(text), "%llu", (unsigned long long)value);
	gator_xml_set(node, name, text);
}

void gator_xml_set_hex(xmlNode *node, const char *name, uint64_t value)
{
	char text[24];

	snprintf(text, sizeof(text), "0x%llx", (unsigned long long)value);
	gator_xml_set(node, name, text);
}

void gator_xml_set_flag(xmlNode *node, const char *name, bool value)
{
	gator_xml_set(node, name, value ? "yes" : NULL);
}

int gator_xml_finish(xmlNode *root, struct gator_buffer *out)
{
	xmlChar *text = NULL;
	int status = -ENOMEM;
	int size = 0;

	if (!gator_xml_failed(root))
		xmlDocDumpFormatMemoryEnc(root->doc, &text, &size, "UTF-8", 1);
	if (text)
		status = gator_buffer_append(out, text, size);
	xmlFree(text);
	gator_xml_free(root);
	return status;
}
