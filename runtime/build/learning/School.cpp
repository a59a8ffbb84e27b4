#include "runtime/build/learning/School.h"

#include "base/Hash.h"
#include "base/Wording.h"
#include "runtime/build/learning/Backlog.h"
#include "runtime/build/learning/Learner.h"
#include "runtime/build/learning/Profile.h"

#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace clptx::core {
namespace {

/// How long a build waits for what an earlier run wanted but didn't get. The rest follows in the background.
constexpr std::chrono::seconds patience(3);

struct Register {
  std::mutex mutex;
  std::vector<std::weak_ptr<School>> schools;
  pid_t process = getpid();
};

Register &allSchools() {
  static Register &all = *new Register;
  return all;
}

std::string identityOf(const Program &program, const CompileRequest &request) {
  const Device &device = program.device();
  const std::string seed = request.objects.empty() || request.objects[0].empty()
                               ? ""
                               : compilerIdentity() + base::hashOf(request.objects[0]);
  return base::joined(std::array{program.hash(), seed, base::joined(request.options),
                                 device.properties().name, std::to_string(device.driver().version)});
}

} // namespace

Adaptation adaptationFromEnvironment() {
  const char *setting = std::getenv("CLPTX_ADAPT");
  const std::string_view text = setting && *setting ? setting : "on";
  if (text != "on" && text != "off" && text != "eager")
    throw Error(Code::InvalidArgument,
                "CLPTX_ADAPT is '" + std::string(text) + "': expected on, off or eager");
  return text == "on" ? Adaptation::On : text == "off" ? Adaptation::Off : Adaptation::Eager;
}

void School::enrol(Program &program, std::vector<Advice> advice, CompileRequest request) {
  // Without a hash, nothing says that the entries of a hand-written manifest give the same results.
  if ((adaptationFromEnvironment() == Adaptation::Off || program.hash().empty()) && advice.empty() &&
      !Profile::get())
    return;
  const auto school = std::make_shared<School>(program, std::move(advice), std::move(request));
  school->buildEarlierWishes();
  program.adviseWith([school](const Kernel &kernel) { return school->makeLearner(kernel); });

  // The device is open by now, so this runs before the driver's own handlers.
  static const int once = std::atexit(closeAll);
  std::ignore = once;
  Register &all = allSchools();
  const std::scoped_lock lock(all.mutex);
  std::erase_if(all.schools, [](const std::weak_ptr<School> &other) { return other.expired(); });
  all.schools.push_back(school);
}

School::School(Program &program, std::vector<Advice> advice, CompileRequest request)
    : device_(program.device()),
      adaptation_(program.hash().empty() ? Adaptation::Off : adaptationFromEnvironment()),
      advice_(std::move(advice)), identity_(identityOf(program, request)),
      workshop_(device_, std::move(request), identity_), notes_(readNotes(identity_)) {}

School::~School() {
  if (!device_.isOrphaned())
    saveNotes();
}

void School::buildEarlierWishes() {
  for (const Advice &advice : advice_)
    if (const auto notes = notes_.find(advice.kernel); notes != notes_.end())
      for (const Wish &wish : notes->second.wishes)
        earlierJobs_[advice.kernel].push_back(workshop_.start(wish));
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (const auto &[kernel, jobs] : earlierJobs_)
    for (const std::shared_ptr<Job> &job : jobs)
      job->waitUntil(deadline);
}

std::shared_ptr<Adviser> School::makeLearner(const Kernel &kernel) {
  const std::string &name = kernel.description().name;
  const auto advice = std::ranges::find(advice_, name, &Advice::kernel);
  std::unique_lock lock(mutex_);
  KernelNotes notes = notes_.contains(name) ? notes_[name] : KernelNotes{};
  const std::vector<std::shared_ptr<Job>> jobs = std::move(earlierJobs_[name]);
  lock.unlock();
  const auto learner = std::make_shared<Learner>(
      shared_from_this(), kernel, advice == advice_.end() ? nullptr : &*advice, std::move(notes), jobs);
  lock.lock();
  learners_.push_back(learner);
  return learner;
}

void School::keep(const std::string &kernel, KernelNotes notes) {
  const std::scoped_lock lock(mutex_);
  notes_[kernel] = std::move(notes);
  hasNewNotes_ = true;
}

void School::saveNotes() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(hasNewNotes_, false))
    ignoringErrors([&] {
      writeNotes(identity_, notes_);
      for (const auto &[kernel, notes] : notes_)
        for (const Wish &wish : notes.wishes)
          workshop_.expectInNextRun(wish);
    });
}

void School::closeAll() {
  Register &all = allSchools();
  if (all.process != getpid())
    return;
  std::unique_lock lock(all.mutex);
  const std::vector<std::weak_ptr<School>> schools = all.schools;
  lock.unlock();
  for (const std::weak_ptr<School> &handle : schools) {
    const std::shared_ptr<School> school = handle.lock();
    if (!school)
      continue;
    school->workshop_.interrupt();
    std::unique_lock own(school->mutex_);
    const std::vector<std::weak_ptr<Learner>> learners = school->learners_;
    own.unlock();
    for (const std::weak_ptr<Learner> &weak : learners)
      if (const std::shared_ptr<Learner> learner = weak.lock())
        learner->finish();
    school->saveNotes();
  }
  Workshop::closeAll();
  ignoringErrors(backlog::save);
  if (Profile *profile = Profile::get())
    profile->write();
}

} // namespace clptx::core
