// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Uses gatorfs in the order and manner of Arm's gatord 6.8, checks what that relies on, and writes
 * the responses that it would send to standard output.
 *
 * usage: arm_gatord_steps PREFIX
 */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))

static int put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	int done = fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	if (fd >= 0)
		close(fd);
	return done;
}

static long long get(const char *path)
{
	char text[40] = "";
	int fd = open(path, O_RDONLY);
	char *end;
	long long value;

	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
		err(1, "%s", path);
	close(fd);
	value = strtoll(text, &end, 10);
	EXPECT(*end == '\n');
	return value;
}

static const char *in_folder(const char *folder, const char *prefix, const char *rest)
{
	static char path[400];

	snprintf(path, sizeof(path), "%s/%s%s", folder, prefix, rest);
	return path;
}

static void disable_all(void)
{
	DIR *events = opendir("events");
	const struct dirent *entry;

	EXPECT(events);
	while ((entry = readdir(events))) {
		put(in_folder("events", entry->d_name, "/enabled"), "0");
		put(in_folder("events", entry->d_name, "/count"), "0");
	}
	closedir(events);
}

static void choose(const char *prefix, const char *suffix)
{
	char name[100];

	snprintf(name, sizeof(name), "%s%s", prefix, suffix);
	EXPECT(put(in_folder("events", name, "/enabled"), "1"));
	EXPECT(get(in_folder("events", name, "/enabled")) == 1);
	EXPECT(get(in_folder("events", name, "/key")) % 2 == 1);
	put(in_folder("events", name, "/event"), "-1");
}

/* A second connection clears the settings in mid-capture, and then the capture is stopped. */
static void *interfere(void *unused)
{
	while (get("started") <= 0)
		;
	usleep(200000);
	disable_all();
	usleep(300000);
	EXPECT(put("enable", "0"));
	return unused;
}

static void forward(int buffer, size_t size)
{
	uint8_t *data = malloc(size);
	ssize_t length;

	for (int first = 1; (length = read(buffer, data, size)) > 0; first = 0) {
		ssize_t at = 0;

		EXPECT(!first || data[5] == 1);
		while (at < length) {
			uint32_t frame;

			memcpy(&frame, data + at + 1, sizeof(frame));
			EXPECT(data[at] == 3 && frame);
			at += 5 + frame;
		}
		EXPECT(at == length);
		EXPECT(fwrite(data, length, 1, stdout) == 1);
	}
	EXPECT(length == 0);
	free(data);
}

int main(int argc, char **argv)
{
	pthread_t other;
	int buffer;

	EXPECT(argc == 2 && !chdir("/dev/gator") && get("version") == 680);
	for (int start = 0; start < 2; start++) {
		put("pmu/export", "ARMv8_Cortex_A53");
		EXPECT(put("pmu_init", "1"));
	}
	EXPECT(get(in_folder("clusters", argv[1], "")) == 0);

	disable_all();
	if (!access(in_folder("events", argv[1], "_ccnt"), F_OK))
		choose(argv[1], "_ccnt");
	choose(argv[1], "_switch");
	choose(argv[1], "_user");
	choose("Linux_meminfo_memused", "");

	EXPECT(get("enable") == 0 && get("cpu_cores") > 0 && get("started") == 0);
	EXPECT(!pthread_create(&other, NULL, interfere, NULL));
	EXPECT(put("backtrace_depth", "128") && get("backtrace_depth") == 128);
	buffer = open("buffer", O_RDONLY);
	EXPECT(buffer >= 0 && put("tick", "1009") && get("tick") == 1009);
	EXPECT(put("response_type", "3"));
	EXPECT(put("live_rate", "100000000") && get("live_rate") == 100000000);
	EXPECT(put("enable", "1"));
	lseek(buffer, 0, SEEK_SET);
	forward(buffer, get("buffer_size"));
	EXPECT(!pthread_join(other, NULL) && put("enable", "0") && !close(buffer));
	return 0;
}
