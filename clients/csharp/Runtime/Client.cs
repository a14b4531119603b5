using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>
    /// A connection to a galaxy that mends itself. Use it from one thread, and call <see cref="Poll"/>
    /// in each frame. Its events are raised there, and its tasks end there.
    /// </summary>
    public sealed class Client : IDisposable
    {
        private const double RetryAfterSeconds = 0.2;
        private const int MaxMessageBytes = 65_535;
        /// <summary>Controls that are older than this are not sent again on a new connection.</summary>
        private const double ControlsLastSeconds = 5;

        private readonly ClientOptions options;
        private readonly Uri[] urls;
        private readonly Tokens tokens;
        private readonly Stopwatch clock = Stopwatch.StartNew();
        private readonly CommandQueue commands = new CommandQueue();
        private readonly Dictionary<long, IRead> reads = new Dictionary<long, IRead>();
        private readonly SortedSet<long> unsentReads = new SortedSet<long>();
        /// <summary>The latest setting of each ship's controls, for when some of them may not have arrived.</summary>
        private readonly Dictionary<string, (Json Controls, double GivenAt)> settings = new Dictionary<string, (Json, double)>();
        private long lastId;
        private Link? link;
        private int dials;
        /// <summary>When a shard was last known to be there.</summary>
        private double reachedAt;
        /// <summary>Nothing is dialled or sent before this time.</summary>
        private double pausedUntil;
        private TokenRefresh refresh;
        private string? dialledToken;
        /// <summary>The refusal of the last token. It ends the client, unless the source gives another.</summary>
        private OrreryException? tokenRefusal;

        /// <summary>The client connects at the first <see cref="Poll"/>. It takes requests at once.</summary>
        public Client(ClientOptions options)
        {
            if (options.Addresses.Count == 0) throw new ArgumentException("no address is given", nameof(options));
            this.options = options;
            urls = options.Addresses.Select(Link.SocketUrl).ToArray();
            tokens = new Tokens(options.Token, options.TokenSource);
        }

        /// <summary>Is raised at each connection, the first included.</summary>
        public event Action<Welcome>? Connected;

        /// <summary>Gives why the connection was lost. The client connects again by itself.</summary>
        public event Action<OrreryException>? Interrupted;

        /// <summary>Gives a refusal that no task awaits, such as of controls.</summary>
        public event Action<RefusedException>? Refused;

        /// <summary>Gives why the client has given up for good, unless it has been disposed of.</summary>
        public event Action<OrreryException>? Ended;

        /// <summary>How far the latest token has come on its way to the server.</summary>
        private enum TokenRefresh { Done, Unsent, Sent }

        /// <summary>The server's answer to the latest connection, once there has been one.</summary>
        public Welcome? Welcome { get; private set; }

        public bool IsConnected { get; private set; }

        /// <summary>Why the client has ended, once it has.</summary>
        public OrreryException? EndReason { get; private set; }

        private double Now => clock.Elapsed.TotalSeconds;

        private bool HasPatience => Now - reachedAt < options.Patience.TotalSeconds;

        /// <summary>Sends a command. Commands run in the order of these calls, awaited or not.</summary>
        public Task<Outcome> Send(Command command)
        {
            // The copy keeps a resent command the same, whatever the game does with its own objects.
            var text = command.ToJson().ToString();
            if (Obstacle(text) is OrreryException error) return Task.FromException<Outcome>(error);
            var outcome = commands.Add(Json.Parse(text));
            SendWhatIsDue();
            return outcome;
        }

        /// <summary>Calls one of the game's services, and returns its answer.</summary>
        /// <exception cref="RejectedException">It has the service's own reason.</exception>
        public async Task<Json> Call(string service, Json call, string? ship = null, Handover? give = null)
        {
            var outcome = await Send(new CallCommand(service, call) { Ship = ship, Give = give });
            return outcome.Accepted ? outcome.Data ?? Json.Null : throw new RejectedException(outcome.Reason ?? "");
        }

        public Task<TAnswer> Query<TAnswer>(Query<TAnswer> query)
        {
            var read = new QueryRead<TAnswer>(query);
            AddRead(read);
            return read.Answer.Task;
        }

        /// <summary>Measures the round trip to the server, and reads its clock.</summary>
        public Task<ServerClock> Ping()
        {
            var read = new PingRead(this);
            AddRead(read);
            return read.Clock.Task;
        }

        public Subscription Subscribe(Topic topic, Interest? interest = null)
        {
            if (Obstacle(topic.ToJson().ToString()) is OrreryException error) throw error;
            var subscription = new Subscription(this, topic, interest ?? new Interest());
            subscription.Id = AddRead(subscription);
            return subscription;
        }

        /// <summary>Sets a ship's controls. If the connection breaks, their latest setting is sent again.</summary>
        public void SetControls(Controls controls)
        {
            var message = new Json { ["type"] = "controls" };
            var setting = settings.TryGetValue(controls.Ship, out var last) ? last.Controls : new Json { ["type"] = "controls" };
            foreach (var (name, value) in controls.ToJson().AsMap())
            {
                message[name] = value;
                if (name is not ("tick" or "seen")) setting[name] = value;
            }
            settings[controls.Ship] = (setting, Now);
            if (IsConnected) link?.Send(message);
        }

        /// <summary>Replaces the token before it expires. The new one must have the same subject and role.</summary>
        public void Refresh(string token)
        {
            tokens.Current = token;
            refresh = TokenRefresh.Unsent;
        }

        /// <summary>Connects if need be, sends what is due, and handles all that has come.</summary>
        public void Poll()
        {
            if (EndReason != null) return;
            if (tokens.Poll(Now)) refresh = TokenRefresh.Unsent;
            if (link == null && Now >= pausedUntil) Dial();
            while (Receive() is object message)
            {
                Handle(message);
            }
            SendWhatIsDue();
        }

        /// <summary>Disconnects for good. Whatever awaits an answer fails.</summary>
        public void Dispose()
        {
            foreach (var subscription in reads.Values.OfType<Subscription>().ToList())
            {
                subscription.Dispose();
            }
            Stop(new UnreachableException("the client has been disposed of"));
        }

        internal bool Unsubscribe(long id)
        {
            var wasOpen = RemoveRead(id) != null;
            if (wasOpen && IsConnected) link?.Send(new Json { ["type"] = "unsubscribe", ["id"] = id });
            return wasOpen;
        }

        private static bool IsTemporary(string code) => code is Code.TooMany or Code.OutOfSequence or Code.Unavailable;

        /// <summary>Says why a request cannot be sent, if it cannot.</summary>
        private OrreryException? Obstacle(string request)
        {
            // The server hangs up on a message that is far too large, which would then be resent for ever.
            var isTooLarge = Encoding.UTF8.GetByteCount(request) > MaxMessageBytes;
            return isTooLarge ? new RefusedException(new Problem(Code.TooLarge, $"a message may have {MaxMessageBytes} bytes")) : EndReason;
        }

        private long AddRead(IRead read)
        {
            var id = ++lastId;
            if (Obstacle(read.Request(id).ToString()) is OrreryException error)
            {
                read.Fail(error);
                return id;
            }
            reads[id] = read;
            unsentReads.Add(id);
            SendWhatIsDue();
            return id;
        }

        private IRead? RemoveRead(long id)
        {
            link?.Forget(id);
            return reads.Remove(id, out var read) ? read : null;
        }

        private void SendWhatIsDue()
        {
            if (link == null || !IsConnected || Now < pausedUntil) return;
            commands.SendUnsent(link);
            foreach (var id in unsentReads)
            {
                if (reads.TryGetValue(id, out var read)) link.Send(read.Request(id));
            }
            unsentReads.Clear();
            if (refresh == TokenRefresh.Unsent)
            {
                refresh = TokenRefresh.Sent;
                link.Send(new Json { ["type"] = "refresh", ["token"] = tokens.Current });
            }
        }

        private void Dial()
        {
            if (tokens.Current == "" || (tokenRefusal != null && tokens.Current == dialledToken))
            {
                WaitForToken();
                return;
            }
            tokenRefusal = null;
            dialledToken = tokens.Current;
            refresh = TokenRefresh.Done;
            link = new Link(options.Transport(urls[dials++ % urls.Length]), tokens.Current, options.Name, Now);
        }

        /// <summary>Ends the client, unless its source may yet give a token. A source that fails is asked again.</summary>
        private void WaitForToken()
        {
            if (!tokens.IsFetching && tokens.Failure == null)
            {
                End(tokenRefusal ?? new RefusedException(new Problem(Code.Unauthorized, "no token is given")));
            }
            else if (!HasPatience)
            {
                End(new UnreachableException($"no token can be had: {tokens.Failure?.Message ?? "its source does not answer"}", tokens.Failure));
            }
        }

        private object? Receive()
        {
            try
            {
                return link?.Receive(Now);
            }
            catch (OrreryException error)
            {
                Recover(error);
                return null;
            }
        }

        private void Resume(Welcome welcome)
        {
            Welcome = welcome;
            IsConnected = true;
            commands.Restart(welcome.LastSequence);
            unsentReads.UnionWith(reads.Keys);
            foreach (var (ship, setting) in settings.ToList())
            {
                if (Now - setting.GivenAt < ControlsLastSeconds) link?.Send(setting.Controls);
                else settings.Remove(ship);
            }
            Connected?.Invoke(welcome);
        }

        /// <summary>Drops the link. The next shard is dialled, if that can help.</summary>
        private void Recover(OrreryException error)
        {
            var wasConnected = IsConnected;
            DropLink();
            var code = (error as RefusedException)?.Code;
            // A shard that answers `unavailable` is there, and the galaxy has only paused.
            if (wasConnected || (code == Code.Unavailable && Welcome != null)) reachedAt = Now;
            var canBeMended = code == null || code == Code.Unauthorized || IsTemporary(code);
            if (!canBeMended || !HasPatience)
            {
                End(error);
                return;
            }
            if (code == Code.Unauthorized)
            {
                tokenRefusal = error;
                tokens.Hurry();
            }
            pausedUntil = Now + RetryAfterSeconds;
            if (wasConnected || error is UnreadableException) Interrupted?.Invoke(error);
        }

        private void DropLink()
        {
            IsConnected = false;
            link?.Dispose();
            link = null;
        }

        private void End(OrreryException error)
        {
            Stop(error);
            Ended?.Invoke(error);
        }

        private void Stop(OrreryException error)
        {
            EndReason ??= error;
            DropLink();
            commands.Abandon(error);
            foreach (var id in reads.Keys.ToList())
            {
                RemoveRead(id)?.Fail(error);
            }
        }

        private void Handle(object message)
        {
            switch (message)
            {
                case Welcome welcome:
                    Resume(welcome);
                    break;
                case Outcome outcome:
                    commands.Settle(outcome);
                    break;
                case Problem problem:
                    HandleProblem(problem);
                    break;
                case Refreshed when refresh == TokenRefresh.Sent:
                    refresh = TokenRefresh.Done;
                    break;
                case View view:
                    PassOn(view.Id, view);
                    break;
                case Pong pong:
                    PassOn(pong.Id, pong);
                    break;
                case Answered answered:
                    PassOn(answered.Id, answered);
                    break;
                case EventsCame came:
                    PassOn(came.Id, came);
                    break;
            }
        }

        private void PassOn(long id, object message)
        {
            if (!reads.TryGetValue(id, out var read) || read.Take(message)) RemoveRead(id);
        }

        private void HandleProblem(Problem problem)
        {
            if (commands.RevealsGap(problem))
            {
                // A new connection leaves no answer on its way that could be taken for another command's.
                Recover(new RefusedException(problem));
            }
            else if (IsTemporary(problem.Code))
            {
                if (Now >= pausedUntil) pausedUntil = Now + RetryAfterSeconds;
                if (problem.Sequence is long sequence) commands.Retry(sequence);
                else if (problem.Id is long id) unsentReads.Add(id);
                else if (refresh == TokenRefresh.Sent) refresh = TokenRefresh.Unsent;
            }
            else if (problem.Sequence is long sequence) commands.Refuse(sequence, problem);
            else if (problem.Id is long id) RemoveRead(id)?.Fail(new RefusedException(problem));
            else if (problem.Code is Code.Unauthorized or Code.Kicked or Code.Banned or Code.Replaced) Recover(new RefusedException(problem));
            else Refused?.Invoke(new RefusedException(problem));
        }
    }
}
