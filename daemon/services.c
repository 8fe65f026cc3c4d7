// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/services.h"

#include "daemon/fetch/service.h"
#include "daemon/log.h"

struct doctor_service {
	struct gator_service service;
	struct gator_target *target;
};

static int refuse(struct gator_link *link, uint8_t type, struct gator_error *error)
{
	if (gator_link_send_side(link, GATOR_SIDE_REFUSED, &type, sizeof(type)))
		return gator_no_memory(error);
	return 0;
}

static int doctor_receive(struct gator_service *service, struct gator_link *link, uint8_t type,
			  const uint8_t *payload, size_t size, struct gator_error *error)
{
	struct gator_target *target = container_of(service, struct doctor_service, service)->target;
	struct gator_buffer text = { 0 };
	int result;

	(void)payload;
	if (type != GATOR_SIDE_DOCTOR || size || target->capturing)
		return refuse(link, type, error);
	/* A module that fails to load is a finding, so its failure is not one of the request. */
	if (!target->sources[GATOR_SLOT_SAMPLER])
		gator_target_choose(target, target->options->settings.source, error);
	result = gator_doctor_run(&target->doctor, &text, error);
	if (!result && gator_link_send_side(link, type, text.data, text.end))
		result = gator_no_memory(error);
	gator_buffer_clear(&text);
	return result;
}

static void doctor_destroy(struct gator_service *service)
{
	free(container_of(service, struct doctor_service, service));
}

static struct gator_service *doctor_new(struct gator_target *target)
{
	static const struct gator_service_ops ops = {
		.first_type = GATOR_SIDE_DOCTOR,
		.receive = doctor_receive,
		.destroy = doctor_destroy,
	};
	struct doctor_service *doctor = malloc(sizeof(*doctor));

	if (!doctor)
		return NULL;
	*doctor = (struct doctor_service){ .service.ops = &ops, .target = target };
	return &doctor->service;
}

static int add(struct gator_services *services, struct gator_service *service)
{
	if (!service)
		return -ENOMEM;
	services->all[services->count++] = service;
	return 0;
}

int gator_services_init(struct gator_services *services, struct gator_target *target)
{
	return add(services, doctor_new(target)) ?: add(services, gator_fetch_service_new());
}

void gator_services_uninit(struct gator_services *services)
{
	while (services->count) {
		struct gator_service *service = services->all[--services->count];

		service->ops->destroy(service);
	}
}

int gator_services_receive(struct gator_services *services, struct gator_link *link,
			   const struct gator_message *message, struct gator_error *error)
{
	uint8_t type;

	if (!message->size)
		return gator_fail(error, -EPROTO, "a side message has no type");
	type = message->body[0];
	for (size_t i = 0; i < services->count; i++) {
		struct gator_service *service = services->all[i];

		if (type - type % GATOR_SIDE_RANGE == service->ops->first_type)
			return service->ops->receive(service, link, type, message->body + 1,
						     message->size - 1, error);
	}
	return refuse(link, type, error);
}

static struct gator_service *first_busy(const struct gator_services *services)
{
	for (size_t i = 0; i < services->count; i++)
		if (services->all[i]->busy)
			return services->all[i];
	return NULL;
}

bool gator_services_busy(const struct gator_services *services)
{
	return first_busy(services);
}

int gator_services_pump(struct gator_services *services, struct gator_link *link,
			struct gator_error *error)
{
	struct gator_service *service = first_busy(services);

	return service ? service->ops->pump(service, link, error) : 0;
}
