// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Parses and evaluates random expressions by recursive descent: thousands of distinct stacks.
 *
 * usage: interpreter [MILLIONS [PROGRAMS]]
 * MILLIONS is roughly of instructions. It cycles through PROGRAMS different texts (1), so a large
 * number gives new stacks without end.
 */
#include <stdint.h>

#include "tests/programs/work.h"

#define DEPTH 11
#define MAX_NODES (2 << DEPTH)
#define OPERATORS "+-*^|&"
#define EVALUATIONS 8

struct node {
	uint32_t (*evaluate)(const struct node *node);
	const struct node *left, *right;
	uint32_t value;
};

struct parser {
	const char *next;
	struct node *free;
};

static uint32_t next_random(uint32_t *state)
{
	*state = *state * 1664525 + 1013904223;
	return *state >> 16;
}

static FRAME char *generate(char *text, unsigned int depth, uint32_t *state)
{
	if (depth == DEPTH || (depth > 5 && next_random(state) % 10 == 0)) {
		*text++ = (char)('0' + next_random(state) % 10);
		return text;
	}
	*text++ = '(';
	text = generate(text, depth + 1, state);
	*text++ = OPERATORS[next_random(state) % (sizeof(OPERATORS) - 1)];
	text = generate(text, depth + 1, state);
	*text++ = ')';
	return text;
}

static FRAME uint32_t evaluate(const struct node *node)
{
	return node->evaluate(node);
}

static FRAME uint32_t evaluate_number(const struct node *node)
{
	volatile uint32_t hash = node->value;

	for (uint32_t turn = 0; turn < 8 + 4 * node->value; turn++)
		hash = (hash ^ turn) * 16777619;
	return hash;
}

#define OPERATOR(name, symbol)                              \
	static FRAME uint32_t name(const struct node *node) \
	{                                                   \
		uint32_t left = evaluate(node->left);       \
                                                            \
		return left symbol evaluate(node->right);   \
	}

OPERATOR(evaluate_sum, +)
OPERATOR(evaluate_difference, -)
OPERATOR(evaluate_product, *)
OPERATOR(evaluate_xor, ^)
OPERATOR(evaluate_or, |)
OPERATOR(evaluate_and, &)

static FRAME const struct node *parse_expression(struct parser *parser);

static FRAME void parse_operation(struct parser *parser, struct node *node)
{
	static uint32_t (*const operations[128])(const struct node *) = {
		['+'] = evaluate_sum, ['-'] = evaluate_difference, ['*'] = evaluate_product,
		['^'] = evaluate_xor, ['|'] = evaluate_or,	   ['&'] = evaluate_and,
	};

	node->left = parse_expression(parser);
	node->evaluate = operations[(unsigned char)*parser->next++];
	node->right = parse_expression(parser);
	parser->next++;
}

static FRAME const struct node *parse_expression(struct parser *parser)
{
	struct node *node = parser->free++;
	char first = *parser->next++;

	if (first == '(') {
		parse_operation(parser, node);
	} else {
		node->evaluate = evaluate_number;
		node->value = first - '0';
	}
	return node;
}

int main(int argc, char **argv)
{
	unsigned long rounds = number_argument(argc, argv, 1, 1000) / 2;
	unsigned long programs = number_argument(argc, argv, 2, 1);
	static struct node nodes[MAX_NODES];
	static char text[3 * MAX_NODES];

	for (unsigned long round = 0; round < rounds; round++) {
		struct parser parser = { text, nodes };
		uint32_t state = programs ? round % programs : 0;
		const struct node *tree;

		generate(text, 0, &state);
		tree = parse_expression(&parser);
		for (int turn = 0; turn < EVALUATIONS; turn++)
			evaluate(tree);
	}
	return 0;
}
