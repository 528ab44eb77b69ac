#pragma once

#include "core/base/Files.h"

namespace latentlens {

/// RFC 4180, with decimal points in every locale. The file appears on commit().
class CsvWriter
{
public:
    explicit CsvWriter(const std::filesystem::path &file);

    /// A text that a spreadsheet would run as a formula gets an apostrophe in front.
    CsvWriter &text(std::string_view value);
    /// NaN is an empty field.
    CsvWriter &number(float value);
    void endRow();
    void commit();

private:
    void startField();

    AtomicFile m_file;
    std::string m_pending;
    bool m_inRow = false;
};

} // namespace latentlens
