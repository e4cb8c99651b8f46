#include "descriptors.h"

#include <hipsparse/hipsparse-version.h>

#include <algorithm>
#include <tuple>

const char *const hipwb::libraries::library_name = "hipSPARSE";

int hipwb::libraries::code_of(Status status) {
  return status == Status::execution_failed ? 6 : status == Status::not_supported ? 10 : std::min(int(status), 3);
}

namespace hipwb::sparse {

int64_t Indices::operator[](int64_t at) const {
  return (type == IndexType::int64 ? static_cast<int64_t *>(start)[at] : static_cast<int32_t *>(start)[at]) - base;
}

void Indices::set(int64_t at, int64_t index) const {
  type == IndexType::int64 ? static_cast<int64_t *>(start)[at] = index + base
                           : static_cast<int32_t *>(start)[at] = index + base;
}

void Indices::require_room(int64_t count) const {
  if (type != IndexType::int32 && type != IndexType::int64) not_modelled("hipSPARSE with indices of 16 bits");
  require_on_device(start, count, type == IndexType::int64 ? 8 : 4);
}

std::vector<Entry> Sparse::entries(Orientation use) const {
  const int64_t lines = format == Format::csc ? columns : rows;
  outer.require_room(format == Format::coo ? count : lines + 1);
  inner.require_room(count);
  require(format == Format::coo || (outer[0] == 0 && outer[lines] == count),
          "a matrix's offsets do not cover its values");
  std::vector<Entry> all;
  for (int64_t at = 0, line = 0; at < count; ++at) {
    while (format != Format::coo && outer[line + 1] <= at) ++line;
    Entry entry{format == Format::coo ? outer[at] : line, inner[at], at};
    if (format == Format::csc) std::swap(entry.row, entry.column);
    require(entry.row >= 0 && entry.row < rows && entry.column >= 0 && entry.column < columns,
            "an index lies outside its matrix");
    if (use != Orientation::plain) std::swap(entry.row, entry.column);
    all.push_back(entry);
  }
  return all;
}

std::vector<Entry> Sparse::store_structure(std::vector<Entry> all) const {
  const auto key = [&](Entry each) {
    return format == Format::csc ? std::pair(each.column, each.row) : std::pair(each.row, each.column);
  };
  std::stable_sort(all.begin(), all.end(), [&](Entry one, Entry other) { return key(one) < key(other); });
  const int64_t lines = format == Format::csc ? columns : rows, size = all.size();
  outer.require_room(format == Format::coo ? size : lines + 1);
  inner.require_room(size);
  for (int64_t at = 0; at < size; ++at) {
    inner.set(at, key(all[at]).second);
    if (format == Format::coo) outer.set(at, all[at].row);
  }
  for (int64_t line = 0, at = 0; format != Format::coo && line <= lines; ++line) {
    while (at < size && key(all[at]).first < line) ++at;
    outer.set(line, at);
  }
  return all;
}

Dense Dense::as_used(Orientation use) const {
  if (use == Orientation::conjugated && type >= ValueType::complex32)
    not_modelled("hipSPARSE with a conjugated dense matrix");
  return use == Orientation::plain ? *this : Dense{columns, rows, leading, values, type, !is_by_rows};
}

namespace {

// Of the older routines, none of which reads it here.
struct LegacyDescriptor {};

void create_sparse(Sparse **result, Format format, int64_t rows, int64_t columns, int64_t count, Indices outer,
                   Indices inner, void *values, ValueType type) {
  require(rows >= 0 && columns >= 0 && count >= 0, "a size is negative");
  create(result, {format, rows, columns, count, outer, inner, values, type});
}

void create_dense(Dense **result, int64_t rows, int64_t columns, int64_t leading, void *values, ValueType type,
                  bool is_by_rows) {
  require(rows >= 0 && columns >= 0 && leading >= (is_by_rows ? columns : rows),
          "a size is negative, or over the leading dimension");
  create(result, {rows, columns, leading, values, type, is_by_rows});
}

}  // namespace

HIPWB_LIBRARY hipsparseCreate(Handle **handle) {
  return serve([&] { create(handle); });
}
HIPWB_LIBRARY hipsparseDestroy(Handle *handle) {
  return serve([&] { destroy(handle); });
}
HIPWB_LIBRARY hipsparseGetVersion(Handle *handle, int *version) {
  constexpr int installed = hipsparseVersionMajor * 100000 + hipsparseVersionMinor * 100 + hipsparseVersionPatch;
  return serve([&] { live(handle), result_at(version) = installed; });
}
HIPWB_LIBRARY hipsparseSetStream(Handle *handle, hipStream_t stream) {
  return serve([&] { live(handle).stream = stream; });
}
HIPWB_LIBRARY hipsparseGetStream(Handle *handle, hipStream_t *stream) {
  return serve([&] { result_at(stream) = live(handle).stream; });
}
HIPWB_LIBRARY hipsparseSetPointerMode(Handle *handle, PointerMode mode) {
  return serve([&] { live(handle).pointer_mode = mode; });
}
HIPWB_LIBRARY hipsparseGetPointerMode(Handle *handle, PointerMode *mode) {
  return serve([&] { result_at(mode) = live(handle).pointer_mode; });
}

HIPWB_LIBRARY hipsparseCreateMatDescr(LegacyDescriptor **result) {
  return serve([&] { create(result); });
}
HIPWB_LIBRARY hipsparseDestroyMatDescr(LegacyDescriptor *descriptor) {
  return serve([&] { destroy(descriptor); });
}
HIPWB_LIBRARY hipsparseSetMatType(LegacyDescriptor *descriptor, int) {
  return serve([&] { live(descriptor); });
}
HIPWB_LIBRARY hipsparseSetMatIndexBase(LegacyDescriptor *descriptor, int) {
  return serve([&] { live(descriptor); });
}

#define HIPWB_COMPRESSED(name, format)                                                                               \
  HIPWB_LIBRARY name(Sparse **result, int64_t rows, int64_t columns, int64_t count, void *offsets, void *indices,    \
                     void *values, IndexType offset_type, IndexType index_type, int base, ValueType type) {          \
    return serve([&] {                                                                                               \
      create_sparse(result, format, rows, columns, count, {offsets, offset_type, base}, {indices, index_type, base}, \
                    values, type);                                                                                   \
    });                                                                                                              \
  }
#define HIPWB_CREATIONS(Create)                                                                                        \
  HIPWB_COMPRESSED(hipsparse##Create##Csr, Format::csr)                                                                \
  HIPWB_COMPRESSED(hipsparse##Create##Csc, Format::csc)                                                                \
  HIPWB_LIBRARY hipsparse##Create##Coo(Sparse **result, int64_t rows, int64_t columns, int64_t count, void *of_rows,   \
                                       void *of_columns, void *values, IndexType index_type, int base,                 \
                                       ValueType type) {                                                               \
    return serve([&] {                                                                                                 \
      create_sparse(result, Format::coo, rows, columns, count, {of_rows, index_type, base},                            \
                    {of_columns, index_type, base}, values, type);                                                     \
    });                                                                                                                \
  }                                                                                                                    \
  HIPWB_LIBRARY hipsparse##Create##DnVec(Dense **result, int64_t size, void *values, ValueType type) {                 \
    return serve([&] { create_dense(result, size, 1, size, values, type, false); });                                   \
  }                                                                                                                    \
  HIPWB_LIBRARY hipsparse##Create##DnMat(Dense **result, int64_t rows, int64_t columns, int64_t leading, void *values, \
                                         ValueType type, int order) {                                                  \
    return serve([&] { create_dense(result, rows, columns, leading, values, type, order != 1); });                     \
  }
HIPWB_CREATIONS(Create)
HIPWB_CREATIONS(CreateConst)

#define HIPWB_DESCRIPTOR(name, Kind)                                          \
  HIPWB_LIBRARY hipsparseDestroy##name(Kind *descriptor) {                    \
    return serve([&] {                                                        \
      if (descriptor) destroy(descriptor);                                    \
    });                                                                       \
  }                                                                           \
  HIPWB_LIBRARY hipsparse##name##SetValues(Kind *descriptor, void *values) {  \
    return serve([&] { live(descriptor).values = values; });                  \
  }                                                                           \
  HIPWB_LIBRARY hipsparse##name##GetValues(Kind *descriptor, void **values) { \
    return serve([&] { result_at(values) = live(descriptor).values; });       \
  }
HIPWB_DESCRIPTOR(SpMat, Sparse)
HIPWB_DESCRIPTOR(DnVec, Dense)
HIPWB_DESCRIPTOR(DnMat, Dense)

#define HIPWB_SET_POINTERS(format)                                                                                 \
  HIPWB_LIBRARY hipsparse##format##SetPointers(Sparse *matrix, void *outer, void *inner, void *values) {           \
    return serve([&] { live(matrix).values = values, matrix->outer.start = outer, matrix->inner.start = inner; }); \
  }
HIPWB_SET_POINTERS(Csr)
HIPWB_SET_POINTERS(Csc)
HIPWB_SET_POINTERS(Coo)

HIPWB_LIBRARY hipsparseSpMatGetSize(Sparse *matrix, int64_t *rows, int64_t *columns, int64_t *count) {
  return serve([&] {
    result_at(rows) = live(matrix).rows, result_at(columns) = matrix->columns, result_at(count) = matrix->count;
  });
}

HIPWB_LIBRARY hipsparseSpMatSetAttribute(Sparse *matrix, int is_of_diagonal, const int *value, size_t size) {
  return serve([&] {
    require(value && size == sizeof *value, "an attribute has four bytes");
    (is_of_diagonal ? live(matrix).has_unit_diagonal : live(matrix).triangle) = *value;
  });
}

#define HIPWB_STEPS(routine)                                      \
  HIPWB_LIBRARY hipsparse##routine##_createDescr(Steps **steps) { \
    return serve([&] { create(steps); });                         \
  }                                                               \
  HIPWB_LIBRARY hipsparse##routine##_destroyDescr(Steps *steps) { \
    return serve([&] { destroy(steps); });                        \
  }
HIPWB_STEPS(SpSV)
HIPWB_STEPS(SpGEMM)

}  // namespace hipwb::sparse
