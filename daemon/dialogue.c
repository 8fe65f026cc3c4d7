// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/dialogue.h"

#include "daemon/log.h"
#include "daemon/summary.h"

void gator_dialogue_init(struct gator_dialogue *dialogue, struct gator_target *target,
			 struct gator_configuration *stored, unsigned int features)
{
	*dialogue = (struct gator_dialogue){ .target = target,
					     .deflate = features & GATOR_FEATURE_COMPACT };
	dialogue->configuration = features & GATOR_FEATURE_SESSION ? &dialogue->own : stored;
	dialogue->wishes = (struct gator_wishes){ .configuration = dialogue->configuration };
	gator_target_forget(target);
}

void gator_dialogue_uninit(struct gator_dialogue *dialogue)
{
	gator_job_clear(&dialogue->job);
	gator_settings_clear(&dialogue->settings);
	gator_session_clear(&dialogue->session);
	gator_selection_clear(&dialogue->own.selection);
}

int gator_respond(struct gator_link *link, enum gator_response code, const char *text,
		  struct gator_error *error)
{
	return gator_link_send(link, code, text, strlen(text)) ? gator_no_memory(error) : 0;
}

int gator_dialogue_prepare(struct gator_dialogue *dialogue, struct gator_error *error)
{
	if (dialogue->job.prepared)
		return 0;
	return gator_job_prepare(&dialogue->job, dialogue->target, &dialogue->wishes, error);
}

static enum gator_source_choice source_choice(const struct gator_dialogue *dialogue)
{
	const struct gator_settings *flags = &dialogue->target->options->settings;

	return gator_settings_has(flags, GATOR_SETTING_SOURCE) ? flags->source :
								 dialogue->settings.source;
}

static int build(struct gator_dialogue *dialogue, enum gator_document subject,
		 struct gator_buffer *out, struct gator_error *error)
{
	struct gator_target *target = dialogue->target;
	int result;

	if (subject == GATOR_DOCUMENT_CAPTURED)
		return gator_dialogue_prepare(dialogue, error) ?:
			       gator_summary_document(&dialogue->job, target, out, error);
	if (subject == GATOR_DOCUMENT_CONFIGURATION && dialogue->configuration->given)
		return gator_configuration_build(&dialogue->configuration->selection, out) ?
			       gator_no_memory(error) :
			       0;
	result = gator_target_describe(target, source_choice(dialogue), error);
	/* The doctor's probes are slow, and a host that sends settings can ask for them apart. */
	if (!result && subject == GATOR_DOCUMENT_COUNTERS && !dialogue->wishes.settings)
		result = gator_target_diagnose(target, error);
	return result ?: gator_target_document(target, subject, out, error);
}

static int answer_request(struct gator_dialogue *dialogue, struct gator_link *link,
			  const struct gator_message *message, struct gator_error *error)
{
	int subject = gator_request_parse(message->body, message->size, error);
	struct gator_buffer text = { 0 };
	int result;

	if (subject < 0)
		return gator_respond(link, GATOR_RESPONSE_NAK, error->text, error);
	result = build(dialogue, subject, &text, error);
	if (!result &&
	    (dialogue->deflate ? gator_link_send_deflated(link, text.data, text.end) :
				 gator_link_send(link, GATOR_RESPONSE_XML, text.data, text.end)))
		result = gator_no_memory(error);
	gator_buffer_clear(&text);
	return result;
}

/* Refuses early what could only fail when the capture is prepared. */
static int check_wishes(const struct gator_dialogue *dialogue, struct gator_error *error)
{
	struct gator_settings resolved = { 0 };
	int result =
		gator_wishes_resolve(&dialogue->wishes, dialogue->target->options, &resolved, error) ?:
			gator_settings_check(&resolved, error);

	gator_settings_clear(&resolved);
	return result;
}

static int take_session(struct gator_dialogue *dialogue, const struct gator_message *message,
			struct gator_error *error)
{
	int result = gator_session_parse(&dialogue->session, message->body, message->size, error);

	if (result)
		return gator_fail(error, result, "session: %s", error->text);
	dialogue->wishes.session = &dialogue->session;
	return check_wishes(dialogue, error);
}

static int take_configuration(struct gator_dialogue *dialogue, const struct gator_message *message,
			      struct gator_error *error)
{
	struct gator_configuration *configuration = dialogue->configuration;
	const struct gator_options *options = dialogue->target->options;
	int result = gator_configuration_parse(&configuration->selection, message->body,
					       message->size, error);

	if (result)
		return gator_fail(error, result, "configuration: %s", error->text);
	configuration->given = true;
	if (configuration != &dialogue->own && options->mode == GATOR_MODE_SERVER &&
	    gator_configuration_store(configuration, options, error))
		gator_log("the configuration lasts only while this gatord runs: %s", error->text);
	return 0;
}

static int answer_delivery(struct gator_dialogue *dialogue, struct gator_link *link,
			   const struct gator_message *message, struct gator_error *error)
{
	int kind = gator_document_kind(message->body, message->size, error);
	int result;

	if (kind == GATOR_DOCUMENT_SESSION)
		result = take_session(dialogue, message, error);
	else if (kind == GATOR_DOCUMENT_CONFIGURATION)
		result = take_configuration(dialogue, message, error);
	else
		return gator_respond(link, GATOR_RESPONSE_NAK, kind < 0 ? error->text : "", error);
	gator_job_clear(&dialogue->job);
	return result ?: gator_respond(link, GATOR_RESPONSE_ACK, "", error);
}

static int answer_settings(struct gator_dialogue *dialogue, struct gator_link *link,
			   const struct gator_message *message, struct gator_error *error)
{
	gator_job_clear(&dialogue->job);
	gator_settings_clear(&dialogue->settings);
	dialogue->wishes.settings = &dialogue->settings;
	if (!gator_settings_parse(&dialogue->settings, message->body, message->size, error) &&
	    !check_wishes(dialogue, error))
		return gator_respond(link, GATOR_RESPONSE_ACK, "", error);
	gator_settings_clear(&dialogue->settings);
	return gator_respond(link, GATOR_RESPONSE_NAK, error->text, error);
}

int gator_dialogue_answer(struct gator_dialogue *dialogue, struct gator_link *link,
			  const struct gator_message *message, struct gator_error *error)
{
	if (message->code == GATOR_COMMAND_REQUEST)
		return answer_request(dialogue, link, message, error);
	if (message->code == GATOR_COMMAND_DELIVER)
		return answer_delivery(dialogue, link, message, error);
	return answer_settings(dialogue, link, message, error);
}
