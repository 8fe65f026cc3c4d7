// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/access.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "daemon/user.h"
#include "protocol/settings.h"

#define MAPPED_PREFIX_BITS 96
/* The kernel's socket tables can skip an entry when others come and go during the reading. */
#define TABLE_READINGS 3

struct endpoint {
	struct in6_addr address;
	unsigned int port;
};

static struct in6_addr map_v4(uint32_t address)
{
	return (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff), address } };
}

static struct endpoint endpoint_of(const struct sockaddr *address)
{
	const struct sockaddr_in *v4 = (const struct sockaddr_in *)address;
	const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)address;

	if (address->sa_family == AF_INET)
		return (struct endpoint){ map_v4(v4->sin_addr.s_addr), ntohs(v4->sin_port) };
	return (struct endpoint){ v6->sin6_addr, ntohs(v6->sin6_port) };
}

int gator_access_allow(struct gator_access *access, const char *text, struct gator_error *error)
{
	struct gator_network *network = &access->networks[access->network_count];
	size_t length = strcspn(text, "/");
	char address[INET6_ADDRSTRLEN + 1];
	uint32_t v4, bits, most = 128;

	if (access->network_count == GATOR_ALLOWED_MAX)
		return gator_fail(error, -E2BIG, "at most %d can be given", GATOR_ALLOWED_MAX);
	snprintf(address, sizeof(address), "%.*s", (int)length, text);
	if (inet_pton(AF_INET, address, &v4) == 1) {
		network->address = map_v4(v4);
		most -= MAPPED_PREFIX_BITS;
	} else if (inet_pton(AF_INET6, address, &network->address) != 1) {
		return gator_fail(error, -EINVAL,
				  "'%s' is not a numeric address such as 192.168.1.0/24", text);
	}
	bits = most;
	if (text[length] && !gator_parse_number(text + length + 1, most, &bits))
		return gator_fail(error, -EINVAL, "in '%s', the bits must be from 0 to %u", text,
				  most);
	network->bits = 128 - most + bits;
	access->network_count++;
	return 0;
}

int gator_access_allow_user(struct gator_access *access, const char *name,
			    struct gator_error *error)
{
	struct gator_user user;
	int result = gator_user_find(name, &user, error);

	if (result)
		return result;
	if (access->user_count == GATOR_ALLOWED_MAX)
		return gator_fail(error, -E2BIG, "at most %d can be given", GATOR_ALLOWED_MAX);
	access->users[access->user_count++] = user.uid;
	return 0;
}

static bool network_has(const struct gator_network *network, const struct in6_addr *address)
{
	uint32_t whole = network->bits / 8, rest = network->bits % 8;

	/* A wide IPv6 network such as ::/0 takes in no IPv4 peer. */
	if (IN6_IS_ADDR_V4MAPPED(address) && network->bits < MAPPED_PREFIX_BITS)
		return false;
	return !memcmp(&network->address, address, whole) &&
	       (!rest ||
		!((network->address.s6_addr[whole] ^ address->s6_addr[whole]) >> (8 - rest)));
}

bool gator_access_covers(const struct gator_access *access, const union gator_address *peer)
{
	struct endpoint endpoint = endpoint_of(&peer->any);

	for (size_t i = 0; i < access->network_count; i++)
		if (network_has(&access->networks[i], &endpoint.address))
			return true;
	return false;
}

/* Returns 1 if @address is one of this machine's, 0 if not, or a negative errno. */
static int is_local(const struct in6_addr *address, struct gator_error *error)
{
	struct ifaddrs *list;
	bool found = false;

	if (IN6_IS_ADDR_LOOPBACK(address) ||
	    (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == IN_LOOPBACKNET))
		return 1;
	if (getifaddrs(&list))
		return gator_fail_errno(error, "cannot list this machine's addresses");
	for (const struct ifaddrs *entry = list; entry && !found; entry = entry->ifa_next) {
		const struct sockaddr *own = entry->ifa_addr;

		if (own && (own->sa_family == AF_INET || own->sa_family == AF_INET6)) {
			struct endpoint endpoint = endpoint_of(own);

			found = IN6_ARE_ADDR_EQUAL(&endpoint.address, address);
		}
	}
	freeifaddrs(list);
	return found;
}

/* Writes @endpoint as /proc/net/tcp does, or with @wide as /proc/net/tcp6 does. */
static void format_endpoint(char text[40], const struct endpoint *endpoint, bool wide)
{
	for (int word = wide ? 0 : 3; word < 4; word++)
		text += sprintf(text, "%08X", endpoint->address.s6_addr32[word]);
	sprintf(text, ":%04X", (uint16_t)endpoint->port);
}

/*
 * Finds the owner of the socket at @peer that is connected to @own. One that its process has closed
 * has no inode and reads as root's, so it does not count.
 */
static bool read_owner(bool wide, const struct endpoint *peer, const struct endpoint *own,
		       uid_t *uid)
{
	FILE *table = fopen(wide ? "/proc/net/tcp6" : "/proc/net/tcp", "re");
	char line[256], from[40], to[40], wanted[96];
	bool found = false;

	if (!table)
		return false;
	format_endpoint(from, peer, wide);
	format_endpoint(to, own, wide);
	snprintf(wanted, sizeof(wanted), ": %s %s %02X ", from, to, TCP_ESTABLISHED);
	while (!found && fgets(line, sizeof(line), table)) {
		const char *match = strstr(line, wanted);
		unsigned long long inode;

		found = match &&
			sscanf(match + strlen(wanted), "%*s %*s %*s %u %*s %llu", uid, &inode) ==
				2 &&
			inode;
	}
	fclose(table);
	return found;
}

static bool find_owner(const struct endpoint *peer, const struct endpoint *own, uid_t *uid)
{
	for (int reading = 0; reading < TABLE_READINGS; reading++)
		if ((IN6_IS_ADDR_V4MAPPED(&peer->address) && read_owner(false, peer, own, uid)) ||
		    read_owner(true, peer, own, uid))
			return true;
	return false;
}

static int check_user(const struct gator_access *access, uid_t uid, struct gator_error *error)
{
	if (uid == 0 || uid == geteuid() || uid == gator_user_starter())
		return 0;
	for (size_t i = 0; i < access->user_count; i++)
		if (access->users[i] == uid)
			return 0;
	return gator_fail(error, -EACCES, "local user %u needs --allow-user", uid);
}

static int check_tcp(const struct gator_access *access, const union gator_address *peer,
		     const union gator_address *own, struct gator_error *error)
{
	struct endpoint from = endpoint_of(&peer->any), to = endpoint_of(&own->any);
	int local = is_local(&from.address, error);
	char text[INET6_ADDRSTRLEN];
	uid_t uid;

	if (local < 0)
		return local;
	if (local && !find_owner(&from, &to, &uid))
		return gator_fail(error, -EACCES, "its user is unknown: it has already closed");
	if (local)
		return check_user(access, uid, error);
	if (gator_access_covers(access, peer))
		return 0;
	if (peer->any.sa_family == AF_INET)
		inet_ntop(AF_INET, &peer->v4.sin_addr, text, sizeof(text));
	else
		inet_ntop(AF_INET6, &peer->v6.sin6_addr, text, sizeof(text));
	return gator_fail(error, -EACCES, "it needs --allow %s", text);
}

int gator_access_check(const struct gator_access *access, int fd, struct gator_error *error)
{
	union gator_address own = { 0 }, peer = { 0 };
	socklen_t own_size = sizeof(own), peer_size = sizeof(peer);
	struct ucred credentials;
	socklen_t size = sizeof(credentials);

	if (getsockname(fd, &own.any, &own_size) || getpeername(fd, &peer.any, &peer_size))
		return gator_fail_errno(error, "its address is unknown");
	if (own.any.sa_family != AF_UNIX)
		return check_tcp(access, &peer, &own, error);
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &credentials, &size))
		return gator_fail_errno(error, "its user is unknown");
	return check_user(access, credentials.uid, error);
}

bool gator_access_is_web(const char *line)
{
	const char *target = strchr(line, ' ');

	/* A long request line is cut before "HTTP/", so look at the start of its target too. */
	return (target && (target[1] == '/' || target[1] == '*')) || strstr(line, "HTTP/") ||
	       !strncasecmp(line, "Host:", 5) || !strncmp(line, "\x16\x03", 2);
}
