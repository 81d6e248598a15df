#include <stdio.h>
#include <stdlib.h>

#include "support.h"

static void the_version_is_the_headers(void) {
  char parts[32];
  snprintf(parts, sizeof parts, "%d.%d.%d", TILEFFT_VERSION_MAJOR, TILEFFT_VERSION_MINOR,
           TILEFFT_VERSION_PATCH);
  EXPECT(strcmp(parts, TILEFFT_VERSION) == 0 && strcmp(parts, tilefft_library_version()) == 0);
}

static void the_device_is_listed_and_answers(void) {
  char text[256];
  size_t count = 0, matches = 0, fast = 0;
  OK(tilefft_device_count(&count));
  for (size_t i = 0; i < count; ++i) {
    OK(tilefft_device_id(i, text, sizeof text, NULL));
    matches += strcmp(text, device) == 0;
  }
  EXPECT(matches == 1);
  REFUSED(tilefft_device_id(count, text, sizeof text, NULL), "index");
  OK(tilefft_queue_device(queue, text, sizeof text, NULL));
  EXPECT(strcmp(text, device) == 0);
  EXPECT((tilefft_queue_native_handle(queue) == NULL) == (strcmp(device, "cpu") == 0));

  int64_t units = 0, truth = 0;
  OK(tilefft_device_number(device, "compute_units", &units));
  OK(tilefft_device_text(device, "compute_units", text, sizeof text, NULL));
  EXPECT(units > 0 && atoi(text) == units);
  OK(tilefft_device_number("cpu", "supports_double", &truth));
  OK(tilefft_device_text("cpu", "type", text, sizeof text, NULL));
  EXPECT(truth == 1 && strcmp(text, "cpu") == 0);
  REFUSED(tilefft_device_number(device, "name", &units), "not a number");
  REFUSED(tilefft_device_number(device, NULL, &units), "null");
  EXPECT(tilefft_device_number(device, "colour", &units) == TILEFFT_UNSUPPORTED_CONFIGURATION);

  OK(tilefft_next_fast_length(device, TILEFFT_REAL, 1021, &fast));
  EXPECT(fast == 1024);
}

static void the_plan_cache_is_counted_limited_and_cleared(void) {
  tilefft_plan_cache_info before, after;
  OK(tilefft_get_plan_cache_info(&before));
  EXPECT(before.plans > 2 && before.bytes > 0 && before.misses >= before.plans);
  OK(tilefft_set_plan_cache_limits(2, 1 << 30));
  OK(tilefft_get_plan_cache_info(&after));
  EXPECT(after.plans == 2 && after.max_plans == 2 && after.max_bytes == 1 << 30);
  OK(tilefft_clear_plan_cache());
  OK(tilefft_get_plan_cache_info(&after));
  EXPECT(after.plans == 0 && after.workspace_bytes == 0 && after.hits == before.hits);
}

/* CTest gives this program a folder of its own. */
static void the_kernel_cache_is_found_and_cleared(void) {
  const char* const wanted = getenv("TILEFFT_CACHE_DIR");
  char folder[4096];
  size_t entries = 1;
  uint64_t bytes = 1, max_bytes = 0;
  OK(tilefft_get_kernel_cache_folder(folder, sizeof folder, NULL));
  EXPECT(wanted != NULL && strncmp(folder, wanted, strlen(wanted)) == 0);
  OK(tilefft_clear_kernel_cache());
  OK(tilefft_get_kernel_cache_size(&entries, &bytes, &max_bytes));
  EXPECT(entries == 0 && bytes == 0 && max_bytes > 0);
}

void test_devices_and_caches(void) {
  the_version_is_the_headers();
  the_device_is_listed_and_answers();
  the_plan_cache_is_counted_limited_and_cleared();
  the_kernel_cache_is_found_and_cleared();
}
