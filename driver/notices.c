// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/notices.h"

#include <linux/mutex.h>
#include <linux/slab.h>

#define LINE_SIZE 200

static DEFINE_MUTEX(lock);
static char notices[4096];
static char refusal[LINE_SIZE];

__printf(2, 0) static void format_line(char *line, const char *format, va_list arguments)
{
	int length = vscnprintf(line, LINE_SIZE - 1, format, arguments);

	line[length] = '\n';
	line[length + 1] = '\0';
}

void gator_notice(const char *format, ...)
{
	char line[LINE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	format_line(line, format, arguments);
	va_end(arguments);

	mutex_lock(&lock);
	if (!strstr(notices, line)) {
		strlcat(notices, line, sizeof(notices));
		pr_info("%s", line);
	}
	mutex_unlock(&lock);
}

int gator_refuse(int code, const char *format, ...)
{
	va_list arguments;

	mutex_lock(&lock);
	va_start(arguments, format);
	format_line(refusal, format, arguments);
	va_end(arguments);
	pr_notice("%s", refusal);
	mutex_unlock(&lock);
	return code;
}

void gator_refusal_clear(void)
{
	mutex_lock(&lock);
	refusal[0] = '\0';
	mutex_unlock(&lock);
}

/* Copies out without the lock, which a reader's page fault must not hold up. */
static ssize_t read_text(const char *text, char __user *buffer, size_t size, loff_t *position)
{
	ssize_t result;
	char *copy;

	mutex_lock(&lock);
	copy = kstrdup(text, GFP_KERNEL);
	mutex_unlock(&lock);
	if (!copy)
		return -ENOMEM;
	result = simple_read_from_buffer(buffer, size, position, copy, strlen(copy));
	kfree(copy);
	return result;
}

ssize_t gator_notices_read(char __user *buffer, size_t size, loff_t *position)
{
	return read_text(notices, buffer, size, position);
}

ssize_t gator_refusal_read(char __user *buffer, size_t size, loff_t *position)
{
	return read_text(refusal, buffer, size, position);
}
