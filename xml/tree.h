/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the parsers and builders of xml/ share: libxml2's tree, within limits. */
#ifndef GATOR_XML_TREE_H
#define GATOR_XML_TREE_H

#include <libxml/tree.h>

#include "protocol/buffer.h"
#include "protocol/error.h"

/*
 * Parses a document and returns its root element, which must be named @root unless that is NULL.
 * Returns NULL for a bad document. Free the result with gator_xml_free().
 */
xmlNode *gator_xml_parse(const void *text, size_t size, const char *root,
			 struct gator_error *error);
void gator_xml_free(xmlNode *root);

/* Whether @node is an element of that name, in any letter case. */
bool gator_xml_is(const xmlNode *node, const char *name);

/* @node or the first of its later siblings that is an element named @name; or NULL. */
xmlNode *gator_xml_next(xmlNode *node, const char *name);

#define gator_xml_for_each(child, parent, name)                         \
	for ((child) = gator_xml_next((parent)->children, name); child; \
	     (child) = gator_xml_next((child)->next, name))

/* An attribute's value, which lasts as long as the tree; empty if there is none. */
const char *gator_xml_get(const xmlNode *node, const char *name);

/*
 * Reads attributes and remembers the first fault, so that a parser checks once. Values may have
 * space around them. Where an attribute is absent, empty or bad, the result is @fallback.
 */
struct gator_xml_reader {
	struct gator_error *error;
	int status;
};

void gator_xml_fail(struct gator_xml_reader *reader, const xmlNode *node, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void gator_xml_no_memory(struct gator_xml_reader *reader);
/* Copies the value into @out, which has @size bytes. Returns false if it is empty or bad. */
bool gator_xml_word(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
		    char *out, size_t size);
/* The same for an attribute that has to be there. */
bool gator_xml_require(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
		       char *out, size_t size);
uint64_t gator_xml_number(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
			  int base, uint64_t most, uint64_t fallback);
/* The attribute `event`: a hex number, or GATOR_NO_EVENT. */
int64_t gator_xml_event(struct gator_xml_reader *reader, const xmlNode *node);
bool gator_xml_flag(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
		    bool fallback);
/* The index of the value among @choices, which end with NULL. */
int gator_xml_choice(struct gator_xml_reader *reader, const xmlNode *node, const char *name,
		     const char *const *choices, int fallback);

/* Reads all of @text as an unsigned number. In base 16 it may start with 0x. */
bool gator_xml_parse_number(const char *text, int base, uint64_t *value);

/*
 * Building. A call that runs out of memory marks the document, and any call takes the NULL that an
 * earlier one returned, so only gator_xml_finish() needs checking.
 */
xmlNode *gator_xml_start(const char *root);
xmlNode *gator_xml_add(xmlNode *parent, const char *name);
xmlNode *gator_xml_add_copy(xmlNode *parent, xmlNode *original);
/* These two replace what XML cannot hold with '?'. A NULL or empty value sets nothing. */
void gator_xml_add_text(xmlNode *node, const char *text);
void gator_xml_set(xmlNode *node, const char *name, const char *value);
void gator_xml_set_decimal(xmlNode *node, const char *name, uint64_t value);
void gator_xml_set_hex(xmlNode *node, const char *name, uint64_t value);
/* Sets "yes", or nothing. */
void gator_xml_set_flag(xmlNode *node, const char *name, bool value);
bool gator_xml_failed(const xmlNode *root);
/* Appends the document to @out and frees it. */
int gator_xml_finish(xmlNode *root, struct gator_buffer *out);

#endif
