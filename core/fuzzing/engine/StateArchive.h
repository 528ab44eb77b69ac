#pragma once

#include "core/base/Error.h"

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace latentlens {

/// Saves or restores plain values, so that one list of a class's members serves both ways.
class StateArchive
{
public:
    /// For saving.
    StateArchive() = default;
    /// For restoring. The bytes must outlive it.
    explicit StateArchive(std::string_view saved)
        : m_left(saved)
    {
    }

    bool isRestoring() const { return m_left.has_value(); }
    const std::string &saved() const { return m_saved; }

    template <typename... Values>
    void operator()(Values &...values)
    {
        (pass(values), ...);
    }

private:
    template <typename T>
    void pass(T &value)
    {
        if constexpr (std::is_trivially_copyable_v<T>) {
            passBytes(&value, sizeof value);
        } else {
            std::uint64_t count = value.size();
            pass(count);
            need(count);
            value.resize(count);
            if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
                passBytes(value.data(), count * sizeof(typename T::value_type));
            } else {
                for (auto &item : value)
                    pass(item);
            }
        }
    }

    void passBytes(void *bytes, std::size_t count)
    {
        if (count == 0)
            return;
        if (!m_left) {
            m_saved.append(static_cast<const char *>(bytes), count);
            return;
        }
        need(count);
        std::memcpy(bytes, m_left->data(), count);
        m_left->remove_prefix(count);
    }

    void need(std::size_t count) const
    {
        if (m_left && count > m_left->size())
            throw Error(Error::Kind::Storage, {}, "The campaign's saved state is cut short.",
                        "Start a new campaign. The cases of this one stay.");
    }

    std::optional<std::string_view> m_left;
    std::string m_saved;
};

} // namespace latentlens
