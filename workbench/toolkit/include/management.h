// NVML's common queries, answered by AMD SMI. For C and C++.
#pragma once

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <amd_smi/amdsmi.h>
#include <hip/hip_runtime_api.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

typedef enum {
  NVML_SUCCESS, NVML_ERROR_UNINITIALIZED, NVML_ERROR_INVALID_ARGUMENT, NVML_ERROR_NOT_SUPPORTED,
  NVML_ERROR_NO_PERMISSION, NVML_ERROR_NOT_FOUND = 6, NVML_ERROR_INSUFFICIENT_SIZE, NVML_ERROR_DRIVER_NOT_LOADED = 9,
  NVML_ERROR_TIMEOUT, NVML_ERROR_UNKNOWN = 999
} nvmlReturn_t;
typedef amdsmi_processor_handle nvmlDevice_t;
typedef enum { NVML_TEMPERATURE_GPU } nvmlTemperatureSensors_t;
typedef enum { NVML_CLOCK_GRAPHICS, NVML_CLOCK_SM, NVML_CLOCK_MEM } nvmlClockType_t;
typedef struct { unsigned long long total, free, used; } nvmlMemory_t;
typedef struct { unsigned gpu, memory; } nvmlUtilization_t;
typedef struct { unsigned version; nvmlTemperatureSensors_t sensorType; int temperature; } nvmlTemperature_t;

#define NVML_DEVICE_NAME_BUFFER_SIZE 64
#define NVML_DEVICE_NAME_V2_BUFFER_SIZE 96
#define NVML_DEVICE_SERIAL_BUFFER_SIZE 30
#define NVML_DEVICE_UUID_BUFFER_SIZE 80
#define NVML_DEVICE_UUID_V2_BUFFER_SIZE 96
#define NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE 80
#define nvmlClocksEventReasonNone 0ULL
#define nvmlClocksEventReasonGpuIdle 1ULL
#define nvmlClocksEventReasonApplicationsClocksSetting 2ULL
#define nvmlClocksEventReasonSwPowerCap 4ULL
#define nvmlClocksEventReasonHwSlowdown 8ULL
#define nvmlClocksEventReasonSyncBoost 16ULL
#define nvmlClocksEventReasonSwThermalSlowdown 32ULL
#define nvmlClocksEventReasonHwThermalSlowdown 64ULL
#define nvmlClocksEventReasonHwPowerBrakeSlowdown 128ULL
#define nvmlClocksEventReasonDisplayClockSetting 256ULL
#define nvmlClocksThrottleReasonNone 0ULL
#define nvmlClocksThrottleReasonGpuIdle 1ULL
#define nvmlClocksThrottleReasonApplicationsClocksSetting 2ULL
#define nvmlClocksThrottleReasonSwPowerCap 4ULL
#define nvmlClocksThrottleReasonHwSlowdown 8ULL
#define nvmlClocksThrottleReasonSyncBoost 16ULL
#define nvmlClocksThrottleReasonSwThermalSlowdown 32ULL
#define nvmlClocksThrottleReasonHwThermalSlowdown 64ULL
#define nvmlClocksThrottleReasonHwPowerBrakeSlowdown 128ULL
#define nvmlClocksThrottleReasonDisplayClockSetting 256ULL
#define nvmlTemperature_v1 1u
// AMD SMI sets 16 bits or more of a reading that the GPU does not give.
#define HIP_COMPAT_NO_READING 0xffff

static inline nvmlReturn_t hip_compat_nvml_status(amdsmi_status_t status) {
  if (status == AMDSMI_STATUS_SUCCESS) return NVML_SUCCESS;
  if (status == AMDSMI_STATUS_NOT_INIT) return NVML_ERROR_UNINITIALIZED;
  if (status == AMDSMI_STATUS_INVAL) return NVML_ERROR_INVALID_ARGUMENT;
  if (status == AMDSMI_STATUS_NOT_SUPPORTED || status == AMDSMI_STATUS_NOT_YET_IMPLEMENTED) return NVML_ERROR_NOT_SUPPORTED;
  if (status == AMDSMI_STATUS_NO_PERM) return NVML_ERROR_NO_PERMISSION;
  if (status == AMDSMI_STATUS_NOT_FOUND) return NVML_ERROR_NOT_FOUND;
  if (status == AMDSMI_STATUS_DRIVER_NOT_LOADED) return NVML_ERROR_DRIVER_NOT_LOADED;
  return status == AMDSMI_STATUS_TIMEOUT ? NVML_ERROR_TIMEOUT : NVML_ERROR_UNKNOWN;
}

static inline nvmlReturn_t hip_compat_nvml_text(amdsmi_status_t status, const char *text, char *buffer, unsigned size) {
  if (status) return hip_compat_nvml_status(status);
  if (strlen(text) >= size) return NVML_ERROR_INSUFFICIENT_SIZE;
  strcpy(buffer, text);
  return NVML_SUCCESS;
}

// Counts the GPUs of all sockets, and finds the one with that index if there is one.
static inline nvmlReturn_t hip_compat_nvml_devices(unsigned *count, unsigned index, nvmlDevice_t *device) {
  amdsmi_socket_handle sockets[256];
  uint32_t socket_count = 256, socket;
  amdsmi_status_t status = amdsmi_get_socket_handles(&socket_count, sockets);
  for (*count = socket = 0; !status && socket < socket_count; ++socket) {
    amdsmi_processor_handle processors[256];
    uint32_t found = 256;
    if ((status = amdsmi_get_processor_handles(sockets[socket], &found, processors))) break;
    if (device && index >= *count && index - *count < found) *device = processors[index - *count];
    *count += found;
  }
  return hip_compat_nvml_status(status);
}

// The runtime's UUID in NVML's spelling, since programs match the two. AMD SMI's own is another number.
static inline int hip_compat_nvml_uuid(int ordinal, char *text) {
  hipUUID uuid;
  int at;
  if (hipDeviceGetUuid(&uuid, ordinal) != hipSuccess) return 0;
  text += sprintf(text, "GPU");
  for (at = 0; at < 16; ++at)
    text += sprintf(text, at == 0 || at == 4 || at == 6 || at == 8 || at == 10 ? "-%02x" : "%02x", uuid.bytes[at] & 0xff);
  return 1;
}

static inline nvmlReturn_t nvmlInit(void) { return hip_compat_nvml_status(amdsmi_init(AMDSMI_INIT_AMD_GPUS)); }

static inline nvmlReturn_t nvmlInit_v2(void) { return nvmlInit(); }

static inline nvmlReturn_t nvmlShutdown(void) { return hip_compat_nvml_status(amdsmi_shut_down()); }

static inline const char *nvmlErrorString(nvmlReturn_t result) {
  static const char *const texts[] = {
      "no error", "AMD SMI is not initialised", "invalid argument", "not supported", "no permission", 0, "not found",
      "the buffer is too small", 0, "the amdgpu driver is not loaded", "timed out"};
  return (unsigned)result <= NVML_ERROR_TIMEOUT && texts[result] ? texts[result] : "AMD SMI has failed";
}

static inline nvmlReturn_t nvmlDeviceGetCount(unsigned *count) { return hip_compat_nvml_devices(count, 0, 0); }

static inline nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) { return nvmlDeviceGetCount(count); }

static inline nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device) {
  unsigned count;
  nvmlReturn_t result = hip_compat_nvml_devices(&count, index, device);
  return !result && index >= count ? NVML_ERROR_INVALID_ARGUMENT : result;
}

static inline nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) {
  return nvmlDeviceGetHandleByIndex(index, device);
}

static inline nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char *address, nvmlDevice_t *device) {
  unsigned domain = 0, bus, slot, function = 0;
  amdsmi_bdf_t place;
  if (sscanf(address, "%x:%x:%x.%x", &domain, &bus, &slot, &function) < 3) {
    domain = 0;
    if (sscanf(address, "%x:%x.%x", &bus, &slot, &function) < 3) return NVML_ERROR_INVALID_ARGUMENT;
  }
  place.as_uint = (uint64_t)domain << 16 | bus << 8 | slot << 3 | function;
  return hip_compat_nvml_status(amdsmi_get_processor_handle_from_bdf(place, device));
}

static inline nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvmlDevice_t *device) {
  return nvmlDeviceGetHandleByPciBusId(address, device);
}

static inline nvmlReturn_t hip_compat_nvml_device(int ordinal, nvmlDevice_t *device) {
  char address[32];
  if (hipDeviceGetPCIBusId(address, sizeof address, ordinal) != hipSuccess) return NVML_ERROR_NOT_FOUND;
  return nvmlDeviceGetHandleByPciBusId(address, device);
}

static inline nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
  char text[NVML_DEVICE_UUID_BUFFER_SIZE];
  int count = 0, ordinal;
  (void)hipGetDeviceCount(&count);
  for (ordinal = 0; ordinal < count; ++ordinal)
    if (hip_compat_nvml_uuid(ordinal, text) && !strcmp(text, uuid)) return hip_compat_nvml_device(ordinal, device);
  return NVML_ERROR_NOT_FOUND;
}

static inline nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned size) {
  char text[NVML_DEVICE_UUID_BUFFER_SIZE];
  int count = 0, ordinal;
  nvmlDevice_t other;
  (void)hipGetDeviceCount(&count);
  for (ordinal = 0; ordinal < count; ++ordinal)
    if (!hip_compat_nvml_device(ordinal, &other) && other == device && hip_compat_nvml_uuid(ordinal, text))
      return hip_compat_nvml_text(AMDSMI_STATUS_SUCCESS, text, uuid, size);
  return NVML_ERROR_NOT_SUPPORTED;
}

static inline nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size) {
  amdsmi_asic_info_t chip;
  return hip_compat_nvml_text(amdsmi_get_gpu_asic_info(device, &chip), chip.market_name, name, size);
}

static inline nvmlReturn_t nvmlDeviceGetSerial(nvmlDevice_t device, char *serial, unsigned size) {
  amdsmi_board_info_t board;
  return hip_compat_nvml_text(amdsmi_get_gpu_board_info(device, &board), board.product_serial, serial, size);
}

static inline nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size) {
  amdsmi_driver_info_t driver;
  nvmlDevice_t first = 0;
  nvmlReturn_t result = nvmlDeviceGetHandleByIndex(0, &first);
  if (result) return result;
  return hip_compat_nvml_text(amdsmi_get_gpu_driver_info(first, &driver), driver.driver_version, version, size);
}

// In degrees, at the chip's edge (sensor 0) or, where there is no such sensor, at its hottest spot (1).
static inline nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned *degrees) {
  int64_t value = 0;
  amdsmi_status_t status;
  if (sensor != NVML_TEMPERATURE_GPU) return NVML_ERROR_INVALID_ARGUMENT;
  status = amdsmi_get_temp_metric(device, (amdsmi_temperature_type_t)0, AMDSMI_TEMP_CURRENT, &value);
  if (status) status = amdsmi_get_temp_metric(device, (amdsmi_temperature_type_t)1, AMDSMI_TEMP_CURRENT, &value);
  if (!status) *degrees = (unsigned)value;
  return hip_compat_nvml_status(status);
}

static inline nvmlReturn_t nvmlDeviceGetTemperatureV(nvmlDevice_t device, nvmlTemperature_t *reading) {
  return nvmlDeviceGetTemperature(device, reading->sensorType, (unsigned *)&reading->temperature);
}

// Each AMD chip has reasons of its own. NVML gives this answer too, for GPUs that do not tell.
static inline nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long *reasons) {
  return (void)device, (void)reasons, NVML_ERROR_NOT_SUPPORTED;
}

static inline nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long *reasons) {
  return nvmlDeviceGetCurrentClocksEventReasons(device, reasons);
}

// Some releases give watts, and others microwatts.
static inline nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t device, unsigned *milliwatts) {
  amdsmi_power_cap_info_t limit;
  amdsmi_status_t status = amdsmi_get_power_cap_info(device, 0, &limit);
  if (!status) *milliwatts = (unsigned)(limit.power_cap < 100000 ? limit.power_cap * 1000 : limit.power_cap / 1000);
  return hip_compat_nvml_status(status);
}

static inline nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned *milliwatts) {
  return nvmlDeviceGetPowerManagementLimit(device, milliwatts);
}

// A GPU gives either its current power or its average, in watts.
static inline nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts) {
  amdsmi_power_info_t power;
  amdsmi_status_t status = amdsmi_get_power_info(device, &power);
  uint32_t watts;
  if (status) return hip_compat_nvml_status(status);
  watts = power.current_socket_power < HIP_COMPAT_NO_READING ? power.current_socket_power : power.average_socket_power;
  if (watts >= HIP_COMPAT_NO_READING) return NVML_ERROR_NOT_SUPPORTED;
  *milliwatts = watts * 1000;
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *millijoules) {
  uint64_t ticks, time;
  float microjoules_per_tick;
  amdsmi_status_t status = amdsmi_get_energy_count(device, &ticks, &microjoules_per_tick, &time);
  if (!status) *millijoules = (unsigned long long)((double)ticks * microjoules_per_tick / 1000);
  return hip_compat_nvml_status(status);
}

static inline nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
  uint64_t total, used;
  amdsmi_status_t status = amdsmi_get_gpu_memory_total(device, AMDSMI_MEM_TYPE_VRAM, &total);
  if (status || (status = amdsmi_get_gpu_memory_usage(device, AMDSMI_MEM_TYPE_VRAM, &used)))
    return hip_compat_nvml_status(status);
  memory->total = total, memory->free = total - used, memory->used = used;
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *percent) {
  amdsmi_engine_usage_t usage;
  amdsmi_status_t status = amdsmi_get_gpu_activity(device, &usage);
  if (status) return hip_compat_nvml_status(status);
  if (usage.gfx_activity >= HIP_COMPAT_NO_READING || usage.umc_activity >= HIP_COMPAT_NO_READING)
    return NVML_ERROR_NOT_SUPPORTED;
  percent->gpu = usage.gfx_activity, percent->memory = usage.umc_activity;
  return NVML_SUCCESS;
}

// Releases differ in the names of the clocks (0 computes, 4 is the memory's) and of the first member.
static inline nvmlReturn_t hip_compat_nvml_clock(nvmlDevice_t device, nvmlClockType_t type, int highest, unsigned *megahertz) {
  amdsmi_clk_info_t clock;
  amdsmi_status_t status = amdsmi_get_clock_info(device, (amdsmi_clk_type_t)(type == NVML_CLOCK_MEM ? 4 : 0), &clock);
  uint32_t value;
  if (status) return hip_compat_nvml_status(status);
  memcpy(&value, highest ? (void *)&clock.max_clk : (void *)&clock, sizeof value);
  if (value >= HIP_COMPAT_NO_READING) return NVML_ERROR_NOT_SUPPORTED;
  *megahertz = value;
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz) {
  return hip_compat_nvml_clock(device, type, 0, megahertz);
}

static inline nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *megahertz) {
  return hip_compat_nvml_clock(device, type, 1, megahertz);
}

static inline nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned *percent) {
  int64_t speed;
  uint64_t highest;
  amdsmi_status_t status = amdsmi_get_gpu_fan_speed(device, 0, &speed);
  if (status || (status = amdsmi_get_gpu_fan_speed_max(device, 0, &highest))) return hip_compat_nvml_status(status);
  if (!highest) return NVML_ERROR_NOT_SUPPORTED;
  *percent = (unsigned)(100 * (uint64_t)speed / highest);
  return NVML_SUCCESS;
}

// C has CPU_SET only with _GNU_SOURCE.
#ifdef CPU_SET
// Keeps this thread on the processors that Linux lists as near the GPU, such as "0-15,32-47".
static inline nvmlReturn_t nvmlDeviceSetCpuAffinity(nvmlDevice_t device) {
  char path[96];
  unsigned first, last;
  amdsmi_bdf_t place;
  cpu_set_t nearby;
  FILE *list;
  amdsmi_status_t status = amdsmi_get_gpu_device_bdf(device, &place);
  if (status) return hip_compat_nvml_status(status);
  sprintf(path, "/sys/bus/pci/devices/%04x:%02x:%02x.%x/local_cpulist", (unsigned)(place.as_uint >> 16),
          (unsigned)(place.as_uint >> 8 & 0xff), (unsigned)(place.as_uint >> 3 & 0x1f), (unsigned)(place.as_uint & 7));
  if (!(list = fopen(path, "r"))) return NVML_ERROR_NOT_SUPPORTED;
  CPU_ZERO(&nearby);
  while (fscanf(list, "%u,", &first) == 1) {
    if (fscanf(list, "-%u,", &last) != 1) last = first;
    for (; first <= last; ++first) CPU_SET(first, &nearby);
  }
  fclose(list);
  return sched_setaffinity(0, sizeof nearby, &nearby) ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}
#endif
#endif
