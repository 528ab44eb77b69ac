#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace latentlens::data {

/// Rows of named cells, from a format that is no table. They are kept as CSV, so that all that reads tables
/// reads them too.
class Records
{
public:
    Records(std::filesystem::path file, std::size_t sourceSize);

    const std::filesystem::path &file() const { return m_file; }
    void set(const std::string &column, std::string cell);
    void endRow();
    /// With a header, and one line a record.
    std::string csv() const;

    std::vector<std::string> listedClasses; ///< In the order that the file gives them.

private:
    std::filesystem::path m_file;
    std::size_t m_largestBody;
    std::vector<std::string> m_columns;
    std::unordered_map<std::string, std::size_t> m_placeOfColumn;
    std::vector<std::string> m_row;
    std::string m_body;
};

/// Nothing unless the text starts as JSON, or as XML. Both refuse what holds no labels of a known shape.
std::optional<Records> readJsonRecords(const std::filesystem::path &file, std::string_view text);
std::optional<Records> readXmlRecords(const std::filesystem::path &file, std::string_view text);

} // namespace latentlens::data
