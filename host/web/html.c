// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/web/html.h"

#include "host/web/chunk.h"
#include "host/web/page.h"

int gator_export_html(const struct gator_export *job, FILE *out, struct gator_error *error)
{
	g_autoptr(GBytes) chunk = gator_chunk_make(job, false);
	/* Nothing from the capture is in the file but as base64, so none of it can be markup. */
	g_autofree char *text =
		g_base64_encode(g_bytes_get_data(chunk, NULL), g_bytes_get_size(chunk));

	(void)error;
	fwrite(gator_page, 1, gator_page_size, out);
	fputs("<script id=\"capture\" type=\"text/plain\">", out);
	fputs(text, out);
	fputs("</script>\n", out);
	return 0;
}
