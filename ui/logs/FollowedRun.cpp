#include "ui/logs/FollowedRun.h"

#include "report/RunReport.h"
#include "ui/connect/LoginQuestions.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

namespace weft::ui {
namespace {

constexpr qsizetype longestTail = 1 << 16;

} // namespace

FollowedRun::FollowedRun(Session& session, QWidget* page, run::JobRun kept, std::shared_ptr<run::Connection> connection,
                         std::vector<Job> jobs)
    : QObject(page), m_session(session), m_page(page), m_run(std::move(kept)), m_connection(std::move(connection)),
      m_jobs(std::move(jobs)),
      m_cancel(makeAction(this, "cancelFollowedJob", tr("Cancel job"), {}, [this] { askToCancel(); })) {
    m_pause.setSingleShot(true);
    m_pause.setInterval(std::chrono::seconds(5));
    connect(&m_pause, &QTimer::timeout, this, &FollowedRun::readSoFar);
}

QString FollowedRun::words() const {
    if (m_trouble.empty())
        return qs(hasVerdict() ? printable(m_run.summary) : runStateText(m_run));
    return m_run.hasEnded() ? qs(runStateText(m_run)) + u' ' + sentence(m_trouble)
                            : tr("Lost touch with job %1, which does not end it. %2")
                                  .arg(qs(printable(m_run.id)), sentence(m_trouble));
}

// Whether a job that completed was also sound is for its log to say.
Mark FollowedRun::mark() const {
    if (m_run.phase == run::Phase::Failed)
        return Mark::Error;
    if (!m_trouble.empty() || m_run.phase == run::Phase::Forgotten)
        return Mark::Unknown;
    return m_run.phase == run::Phase::Stuck ? Mark::Warning : Mark::None;
}

void FollowedRun::askToCancel() {
    if (askToGoOn(m_page, tr("Cancel job %1?").arg(qs(printable(m_run.id))), words(), tr("Cancel the job")) &&
        !m_run.hasEnded())
        start(true);
}

void FollowedRun::start(bool cancels) {
    m_thread = {};
    m_judge.abandon();
    m_trouble.clear();
    m_isFollowed = true;
    if (!cancels)
        m_tail.clear();
    if (!m_connection)
        m_connection = std::make_shared<run::Connection>(m_run.access, std::stop_token(), Prompts());
    m_thread = std::jthread([this, kept = m_run, cancels, turn = ++m_turn](const std::stop_token& stop) {
        work(kept, cancels, turn, stop);
    });
    announce();
}

void FollowedRun::work(run::JobRun run, bool cancels, unsigned turn, const std::stop_token& stop) {
    const auto post = [this, turn](const Then& news) {
        const auto deliver = [this, turn, news] {
            if (turn == m_turn)
                news();
        };
        QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
    };
    const auto onChange = [&](const run::JobRun& now) {
        post([this, now] {
            m_run = now;
            announce();
        });
    };
    const auto onOutput = [&](const std::string& lines) {
        post([this, text = qs(lines).right(longestTail)] {
            m_tail = (m_tail + text).right(longestTail);
            m_hooks.printed(text);
            m_hasNewOutput = true;
            readSoFar();
        });
    };
    m_connection->heed(stop, dialogPrompts(m_page, stop));
    const auto done =
        cancels ? run::cancel(run, *m_connection, stop) : run::follow(run, *m_connection, stop, {onChange, onOutput});
    if (stop.stop_requested())
        return;
    m_connection->hangUp();
    post([this, run, trouble = done ? std::string() : done.error().text()] { finish(run, trouble); });
}

void FollowedRun::finish(run::JobRun run, const std::string& trouble) {
    m_run = std::move(run);
    m_trouble = trouble;
    if (!m_run.hasEnded()) {
        m_isFollowed = false;
        m_session.tell(Mark::Warning, words());
        return announce();
    }
    m_judge.run(
        [ended = m_run, nodes = m_session.assessment(), jobs = m_jobs]() mutable {
            return concludeRun(ended, clusterOf(nodes), jobs.empty() ? jobsOfRun(ended) : jobs)
                .map([&ended](const Conclusion&) { return ended; });
        },
        [this](const Result<run::JobRun>& concluded) {
            m_run = concluded.value_or(m_run);
            m_trouble = concluded ? "" : concluded.error().text();
            m_isFollowed = false;
            if (m_session.saved())
                m_session.revise(heldAgain);
            announce();
        });
}

void FollowedRun::readSoFar() {
    if (m_run.hasEnded() || m_pause.isActive() || m_reader.isBusy() || !std::exchange(m_hasNewOutput, false))
        return;
    m_reader.run([folder = m_run.folder] { return outputSoFar(folder); },
                 [this](std::optional<Diagnosis> read) {
                     if (read)
                         m_soFar = std::make_shared<const Diagnosis>(std::move(*read));
                     m_pause.start();
                     m_hooks.changed();
                 });
}

void FollowedRun::announce() {
    const Activity activity{.text = words(), .cancel = m_cancel, .outlivesWindow = true};
    m_session.setActivity(this, m_isFollowed ? std::optional(activity) : std::nullopt);
    m_hooks.changed();
}

} // namespace weft::ui
