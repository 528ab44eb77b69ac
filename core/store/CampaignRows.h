#pragma once

#include "core/store/Campaigns.h"
#include "core/store/Database.h"

#include <cstring>

// What the campaigns' reader and writer share.
namespace latentlens {

inline constexpr const char *campaignLockName = "lock";

/// Plain values as the bytes of a BLOB.
template <typename T>
void bindValues(SQLite::Statement &statement, int position, std::span<const T> values)
{
    // A null pointer would be stored as NULL.
    statement.bind(position, values.empty() ? static_cast<const void *>("") : values.data(),
                   int(values.size_bytes()));
}

template <typename T>
std::vector<T> valuesAt(SQLite::Statement &row, int column)
{
    const SQLite::Column blob = row.getColumn(column);
    const void *bytes = blob.getBlob();
    std::vector<T> values(blob.getBytes() / sizeof(T));
    if (!values.empty())
        std::memcpy(static_cast<void *>(values.data()), bytes, values.size() * sizeof(T));
    return values;
}

/// Binds recipe, top classes and similarity, from that position on.
inline void bindVariant(SQLite::Statement &statement, int position, const Variant &variant)
{
    statement.bind(position, recipeText(variant.recipe));
    bindValues<ClassScore>(statement, position + 1, variant.top);
    statement.bind(position + 2, double(variant.similarity));
}

} // namespace latentlens
