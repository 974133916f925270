#include "io/field_splitter.hpp"

#include <algorithm>
#include <new>

#include "io/printed_number.hpp"

namespace antiphon::detail {

FieldSplitter::FieldSplitter(char separator) : spaces_(separator == ' ') {
  csv_init(&parser_, CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  csv_set_blk_size(&parser_, std::size_t{1} << 16);
}

bool FieldSplitter::add_line(std::string_view line) {
  if (complete_) {
    text_.clear();
    ends_.clear();
    complete_ = false;
  }
  if (spaces_) {
    line = line_.assign(line);
    std::ranges::replace(line_, '\t', ' ');
  }
  parse(line);
  parse("\n");
  if (complete_) publish();
  return complete_;
}

void FieldSplitter::split(std::string_view line) {
  if (add_line(line)) return;
  csv_fini(&parser_, on_field, on_record, this);
  if (out_of_memory_) throw std::bad_alloc();
  publish();
}

void FieldSplitter::parse(std::string_view bytes) {
  const std::size_t taken = csv_parse(&parser_, bytes.data(), bytes.size(), on_field, on_record, this);
  // Outside its strict mode, libcsv fails only for want of memory.
  if (taken != bytes.size() || out_of_memory_) throw std::bad_alloc();
}

void FieldSplitter::publish() {
  fields_.clear();
  std::size_t start = 0;
  for (const std::size_t end : ends_) {
    fields_.push_back(trim_field(std::string_view(text_).substr(start, end - start)));
    start = end;
  }
}

void FieldSplitter::on_field(void* bytes, std::size_t size, void* self) noexcept {
  auto& splitter = *static_cast<FieldSplitter*>(self);
  if (bytes == nullptr && splitter.spaces_) return;
  try {
    if (bytes != nullptr) splitter.text_.append(static_cast<const char*>(bytes), size);
    splitter.ends_.push_back(splitter.text_.size());
  } catch (const std::bad_alloc&) {
    splitter.out_of_memory_ = true;  // An exception must not pass through C.
  }
}

void FieldSplitter::on_record(int /*terminator*/, void* self) noexcept {
  static_cast<FieldSplitter*>(self)->complete_ = true;
}

}  // namespace antiphon::detail
