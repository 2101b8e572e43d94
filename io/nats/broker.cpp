#include "io/nats/broker.hpp"

#include <array>
#include <stdexcept>
#include <vector>

#include <segue/text.hpp>

namespace segue::nats {
namespace {

void secure(natsOptions* settings, const tls::Options& tls) {
  expect(natsOptions_SetSecure(settings, true), "use TLS");
  if (!tls.trust.empty())
    expect(natsOptions_LoadCATrustedCertificates(settings, tls.trust.c_str()), "read trust");
  if (!tls.certificate.empty()) {
    expect(natsOptions_LoadCertificatesChain(settings, tls.certificate.c_str(),
                                             tls.private_key.c_str()),
           "read certificate");
  }
  if (!tls.server_name.empty()) natsOptions_SetExpectedHostname(settings, tls.server_name.c_str());
  if (!tls.verify) natsOptions_SkipServerVerification(settings, true);
}

void log_in(natsOptions* settings, const Options& options) {
  if (!options.token.empty()) natsOptions_SetToken(settings, options.token.c_str());
  if (!options.username.empty())
    natsOptions_SetUserInfo(settings, options.username.c_str(), options.password.c_str());
  if (!options.credentials.empty()) {
    expect(natsOptions_SetUserCredentialsFromFiles(settings, options.credentials.c_str(), nullptr),
           "read credentials");
  }
}

}  // namespace

// The library puts its own file and line before the reason.
void expect(natsStatus status, std::string_view what) {
  if (status == NATS_OK) return;
  natsStatus last = NATS_OK;
  const char* detail = nats_GetLastError(&last);
  std::string_view why = last == status && detail != nullptr ? detail : "";
  if (const std::size_t end = why.find("): ");
      why.starts_with('(') && end != std::string_view::npos)
    why.remove_prefix(end + 3);
  if (text::trim(why).empty())
    why = status == NATS_TIMEOUT ? "no answer came within the timeout" : natsStatus_GetText(status);
  throw std::runtime_error(text::join("cannot ", what, ": ", text::printable(why)));
}

Broker::Broker(const Options& options, Writes writes)
    : timeout_ms_(ceil<std::chrono::milliseconds>(options.timeout).count()) {
  connect(options, writes);
  jsOptions settings;
  jsOptions_Init(&settings);
  settings.Wait = timeout_ms_;
  jsCtx* context = nullptr;
  expect(natsConnection_JetStream(&context, connection(), &settings), "use JetStream");
  jetstream_.reset(context);
  open_inbox();
  find_stream(options);
}

void Broker::connect(const Options& options, Writes writes) {
  natsOptions* settings = nullptr;
  expect(natsOptions_Create(&settings), "start the NATS client");
  const Owned<natsOptions, natsOptions_Destroy> owned(settings);
  std::vector<const char*> servers;
  std::string all;
  for (const std::string& server : options.servers) {
    servers.push_back(server.c_str());
    all += (all.empty() ? "" : " or ") + server;
  }
  expect(natsOptions_SetServers(settings, servers.data(), static_cast<int>(servers.size())),
         "name the servers");
  natsOptions_SetName(settings, "segue");
  natsOptions_SetAllowReconnect(settings, false);
  natsOptions_SetTimeout(settings, timeout_ms_);
  natsOptions_SetWriteDeadline(settings, timeout_ms_);
  natsOptions_SetSendAsap(settings, writes == Writes::at_once);
  // Otherwise it prints them. Each shows as the failure of some call too.
  natsOptions_SetErrorHandler(
      settings, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  log_in(settings, options);
  if (options.tls) secure(settings, *options.tls);

  natsConnection* made = nullptr;
  expect(natsConnection_Connect(&made, settings), "connect to " + all);
  connection_.reset(made);
}

void Broker::open_inbox() {
  natsInbox* name = nullptr;
  expect(natsInbox_Create(&name), "make an inbox");
  inbox_ = text::join(Owned<natsInbox, natsInbox_Destroy>(name).get(), ".");
  natsSubscription* made = nullptr;
  expect(natsConnection_SubscribeSync(&made, connection(), (inbox_ + "*").c_str()),
         "subscribe to answers");
  answers_.reset(made);
  natsSubscription_SetPendingLimits(made, -1, -1);  // Nothing comes that was not asked for.
}

natsStatus Broker::next_answer(Parcel& answer, std::int64_t within_ms) const noexcept {
  natsMsg* next = nullptr;
  const natsStatus status = natsSubscription_NextMsg(&next, answers_.get(), within_ms);
  answer.reset(next);
  return status;
}

void Broker::find_stream(const Options& options) const {
  const std::string name = "the stream " + text::quote(options.stream);
  jsStreamInfo* info = nullptr;
  jsErrCode code = no_code;
  const natsStatus status =
      js_GetStreamInfo(&info, jetstream(), options.stream.c_str(), nullptr, &code);
  jsStreamInfo_Destroy(info);
  if (status == NATS_NO_RESPONDERS) throw std::runtime_error("the broker has no JetStream running");
  if (code != JSStreamNotFoundErr) return expect(status, "look up " + name);
  if (!options.create_stream)
    throw std::runtime_error(name + " does not exist; create it, or set create_stream");

  const std::string subjects = options.subject + (options.partitions > 1 ? ".*" : "");
  std::array list{subjects.c_str()};
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = options.stream.c_str();
  config.Subjects = list.data();
  config.SubjectsLen = 1;
  config.Storage = js_FileStorage;
  config.Replicas = static_cast<std::int64_t>(options.create_stream->replicas);
  config.MaxAge = options.create_stream->max_age.count();
  expect(js_AddStream(nullptr, jetstream(), &config, nullptr, nullptr), "create " + name);
}

std::string Broker::address() const {
  std::array<char, 512> url{};
  natsConnection_GetConnectedUrl(connection(), url.data(), url.size());
  const std::string_view whole(url.data());
  return std::string(whole.substr(whole.rfind('/') + 1));
}

const char* header_of(natsMsg& parcel, const char* name) noexcept {
  const char* value = nullptr;
  return natsMsgHeader_Get(&parcel, name, &value) == NATS_OK ? value : nullptr;
}

std::string consumer_of(const Options& options, std::size_t partition) {
  return options.partitions > 1 ? text::join(options.consumer, "-", partition) : options.consumer;
}

std::string subject_of(const Options& options, std::size_t partition) {
  return options.partitions > 1 ? text::join(options.subject, ".", partition) : options.subject;
}

}  // namespace segue::nats
