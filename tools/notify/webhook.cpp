#include "tools/notify/webhook.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include <segue/text.hpp>

namespace segue::notify {
namespace {

constexpr long timeout_seconds = 10;
constexpr std::chrono::seconds longest_delay{60};

struct Outcome {
  std::string trouble{};
  bool is_final = true;
};

Outcome post_once(const config::Webhook& target, const std::string& json, std::stop_token stop) {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  const auto set = [&curl](CURLoption option, auto value) {
    curl_easy_setopt(curl.get(), option, value);
  };
  set(CURLOPT_URL, target.url.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_POSTFIELDS, json.c_str());
  set(CURLOPT_TIMEOUT, timeout_seconds);
  set(CURLOPT_NOSIGNAL, 1L);
  if (!target.token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, target.token.c_str());
  }
  set(
      CURLOPT_WRITEFUNCTION, +[](char* /*answer*/, std::size_t size, std::size_t count,
                                 void* /*unused*/) { return size * count; });
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFODATA, &stop);
  set(CURLOPT_XFERINFOFUNCTION,
      static_cast<curl_xferinfo_callback>([](void* token, auto... /*counts*/) {
        return static_cast<std::stop_token*>(token)->stop_requested() ? 1 : 0;
      }));

  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK) {
    return {curl_easy_strerror(code), false};
  }
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 == 2) return {};
  return {text::join("it answers ", status), status != 408 && status != 429 && status < 500};
}

}  // namespace

bool is_web_address(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  const std::string lowered = text::lower(url);
  return (lowered.starts_with("https://") || lowered.starts_with("http://")) &&
         curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
}

void Webhook::aim(config::Webhook target) {
  const std::scoped_lock lock(mutex_);
  target_ = std::move(target);
}

void Webhook::post(std::string json) {
  const std::scoped_lock lock(mutex_);
  if (target_.url.empty()) return;
  if (waiting_.size() == most_waiting) {
    waiting_.pop_front();
    if (!std::exchange(has_overflowed_, true))
      warn_("too much waits for the webhook, so the oldest is left out");
  }
  waiting_.push_back(std::move(json));
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  has_work_.notify_one();
}

void Webhook::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    if (!has_work_.wait(lock, stop, [this] { return !waiting_.empty(); })) return;
    const std::string json = std::move(waiting_.front());
    waiting_.pop_front();
    has_overflowed_ &= !waiting_.empty();
    lock.unlock();
    deliver(json, stop);
  }
}

// The URL is never logged, as it is often a secret.
void Webhook::deliver(const std::string& json, const std::stop_token& stop) {
  std::string last_trouble;
  std::unique_lock lock(mutex_);
  for (std::chrono::seconds delay{1}; !target_.url.empty();
       delay = std::min(delay * 2, longest_delay)) {
    const config::Webhook target = target_;
    lock.unlock();
    const auto [trouble, is_final] = post_once(target, json, stop);
    if (trouble.empty() || stop.stop_requested()) return;
    if (is_final) return warn_("the webhook has refused a notification: " + trouble);
    if (std::exchange(last_trouble, trouble) != trouble) {
      warn_("the webhook will be tried again: " + trouble);
    }
    lock.lock();
    has_work_.wait_for(lock, stop, delay, [] { return false; });
    if (stop.stop_requested()) return;
  }
}

}  // namespace segue::notify
