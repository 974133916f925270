#pragma once

#include <csv.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace antiphon::detail {

/// Cuts lines into fields with libcsv. A space as the separator stands for any run of spaces and tabs.
class FieldSplitter {
 public:
  explicit FieldSplitter(char separator);
  FieldSplitter(const FieldSplitter&) = delete;
  FieldSplitter& operator=(const FieldSplitter&) = delete;
  ~FieldSplitter() { csv_free(&parser_); }

  /// Takes a line without its end. True if that completes a record, and false inside a quoted field.
  bool add_line(std::string_view line);

  /// Takes a line as a whole record, whatever quotes it leaves open.
  void split(std::string_view line);

  /// The trimmed fields of the record just completed. They last until the next line is taken.
  const std::vector<std::string_view>& fields() const { return fields_; }

 private:
  static void on_field(void* bytes, std::size_t size, void* self) noexcept;
  static void on_record(int terminator, void* self) noexcept;
  void parse(std::string_view bytes);
  void publish();

  csv_parser parser_{};
  bool spaces_;
  bool complete_ = true;
  bool out_of_memory_ = false;
  std::string line_;
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<std::string_view> fields_;
};

}  // namespace antiphon::detail
