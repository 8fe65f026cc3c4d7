// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/fetch/service.h"

#include "daemon/fetch/fetch.h"

struct fetch_service {
	struct gator_service service;
	struct gator_fetch *fetch;
};

static struct gator_fetch *fetch_of(struct gator_service *service)
{
	return container_of(service, struct fetch_service, service)->fetch;
}

static int receive(struct gator_service *service, struct gator_link *link, uint8_t type,
		   const uint8_t *payload, size_t size, struct gator_error *error)
{
	int result;

	if (type != GATOR_SIDE_FETCH)
		result = gator_link_send_side(link, GATOR_SIDE_REFUSED, &type, sizeof(type)) ?
				 gator_no_memory(error) :
				 0;
	else
		result = gator_fetch_request(fetch_of(service), payload, size, error);
	service->busy = gator_fetch_busy(fetch_of(service));
	return result;
}

static int pump(struct gator_service *service, struct gator_link *link, struct gator_error *error)
{
	const uint8_t *reply;
	size_t size = gator_fetch_step(fetch_of(service), &reply);

	service->busy = gator_fetch_busy(fetch_of(service));
	if (size && gator_link_send_side(link, GATOR_SIDE_FETCH, reply, size))
		return gator_no_memory(error);
	return 0;
}

static struct gator_sink *precede(struct gator_service *service, struct gator_sink *next)
{
	return gator_fetch_precede(fetch_of(service), next);
}

static void destroy(struct gator_service *service)
{
	gator_fetch_free(fetch_of(service));
	free(container_of(service, struct fetch_service, service));
}

struct gator_service *gator_fetch_service_new(void)
{
	static const struct gator_service_ops ops = {
		.first_type = GATOR_SIDE_FETCH,
		.receive = receive,
		.pump = pump,
		.precede = precede,
		.destroy = destroy,
	};
	struct fetch_service *made = gator_alloc(sizeof(*made));

	if (!made)
		return NULL;
	made->fetch = gator_fetch_new();
	if (!made->fetch) {
		free(made);
		return NULL;
	}
	made->service.ops = &ops;
	return &made->service;
}
