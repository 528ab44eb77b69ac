#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace latentlens {

/// Joins two stages of a pipeline. A slow consumer holds the producers back, which bounds the memory.
template <typename T>
class BoundedQueue
{
public:
    explicit BoundedQueue(std::size_t capacity)
        : m_capacity(capacity)
    {
    }

    /// False once the queue is closed.
    bool push(T item)
    {
        std::unique_lock lock(m_mutex);
        m_hasRoom.wait(lock, [&] { return m_closed || m_items.size() < m_capacity; });
        if (m_closed)
            return false;
        m_items.push_back(std::move(item));
        m_hasItem.notify_one();
        return true;
    }

    /// Nothing once the queue is closed and empty.
    std::optional<T> pop()
    {
        std::unique_lock lock(m_mutex);
        m_hasItem.wait(lock, [&] { return m_closed || !m_items.empty(); });
        if (m_items.empty())
            return std::nullopt;
        std::optional<T> item = std::move(m_items.front());
        m_items.pop_front();
        m_hasRoom.notify_one();
        return item;
    }

    void close()
    {
        const std::scoped_lock lock(m_mutex);
        m_closed = true;
        m_hasRoom.notify_all();
        m_hasItem.notify_all();
    }

private:
    std::size_t m_capacity;
    std::mutex m_mutex;
    std::condition_variable m_hasRoom;
    std::condition_variable m_hasItem;
    std::deque<T> m_items;
    bool m_closed = false;
};

} // namespace latentlens
