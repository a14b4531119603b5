using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>
    /// The commands that have no result yet. A command keeps its sequence number through every
    /// reconnection, so it takes effect once at most, and once exactly if it has an outcome.
    /// </summary>
    internal sealed class CommandQueue
    {
        /// <summary>The server takes this many commands that await a result.</summary>
        private const int MaxUnsettled = 32;

        private SortedDictionary<long, Pending> pending = new SortedDictionary<long, Pending>();
        private long lastSequence;
        private bool hasStarted;

        public Task<Outcome> Add(Json command)
        {
            var added = new Pending(command);
            pending[++lastSequence] = added;
            return added.Outcome.Task;
        }

        public void SendUnsent(Link link)
        {
            foreach (var (sequence, command) in pending.Take(MaxUnsettled))
            {
                if (!command.IsSent) link.Send(new Json { ["type"] = "command", ["sequence"] = sequence, ["command"] = command.Json });
                command.IsSent = true;
            }
        }

        /// <summary>
        /// Prepares to send everything on a new link. The commands that the galaxy lacks are numbered
        /// to follow its last. Later, their numbers change only if it has gone back, or has forgotten
        /// this client.
        /// </summary>
        public void Restart(long lastDurable)
        {
            var before = pending;
            pending = new SortedDictionary<long, Pending>();
            lastSequence = lastDurable;
            foreach (var (sequence, command) in before)
            {
                command.IsSent = false;
                pending[hasStarted && sequence <= lastDurable ? sequence : ++lastSequence] = command;
            }
            hasStarted = true;
        }

        public void Settle(Outcome outcome)
        {
            if (pending.Remove(outcome.Sequence, out var command)) command.Outcome.TrySetResult(outcome);
        }

        /// <summary>Whether the galaxy waits for a command that this client is done with.</summary>
        public bool RevealsGap(Problem problem) =>
            pending.ContainsKey(problem.Sequence ?? 0) && problem.LastSequence is long last && !pending.ContainsKey(last + 1);

        public void Retry(long sequence)
        {
            if (pending.TryGetValue(sequence, out var command)) command.IsSent = false;
        }

        public void Refuse(long sequence, Problem problem)
        {
            if (!pending.Remove(sequence, out var command)) return;
            // Later commands may be on their way, so an unused number must still be used up.
            if (problem.Code is Code.Malformed or Code.TooLarge) pending[sequence] = new Pending(new NoopCommand().ToJson());
            command.Outcome.TrySetException(new RefusedException(problem));
        }

        public void Abandon(OrreryException error)
        {
            var abandoned = pending.Values.ToList();
            pending.Clear();
            abandoned.ForEach(command => command.Outcome.TrySetException(error));
        }

        private sealed class Pending
        {
            public Pending(Json json) => Json = json;

            public Json Json { get; }
            public bool IsSent { get; set; }
            public TaskCompletionSource<Outcome> Outcome { get; } = new TaskCompletionSource<Outcome>();
        }
    }
}
