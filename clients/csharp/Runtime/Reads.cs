using System;
using System.Diagnostics;
using System.Linq;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>A query or a ping that awaits its answer, or a subscription that is open.</summary>
    internal interface IRead
    {
        /// <summary>Makes the message that asks for it, on the first link or on a later one.</summary>
        Json Request(long id);

        /// <summary>Takes a message that has its id. Returns whether that was the last.</summary>
        bool Take(object message);

        void Fail(OrreryException error);
    }

    internal sealed class QueryRead<TAnswer> : IRead
    {
        private readonly Query<TAnswer> query;

        public QueryRead(Query<TAnswer> query) => this.query = query;

        public TaskCompletionSource<TAnswer> Answer { get; } = new TaskCompletionSource<TAnswer>();

        public Json Request(long id) => new Json { ["type"] = "query", ["id"] = id, ["query"] = query.ToJson() };

        public bool Take(object message)
        {
            if (!(message is Answered answered)) return false;
            try
            {
                Answer.TrySetResult(query.ReadAnswer(answered.Answer));
            }
            catch (UnreadableException error)
            {
                Fail(error);
            }
            return true;
        }

        public void Fail(OrreryException error) => Answer.TrySetException(error);
    }

    /// <summary>What one ping has found out about the server's clock.</summary>
    public sealed class ServerClock
    {
        internal ServerClock(TimeSpan roundTrip, Pong pong, long tickRate)
        {
            RoundTrip = roundTrip;
            Tick = pong.Tick + roundTrip.TotalSeconds / 2 * pong.Speed * tickRate;
        }

        public TimeSpan RoundTrip { get; }

        /// <summary>An estimate of the first tick that the server had not run when its answer came.</summary>
        public double Tick { get; }
    }

    internal sealed class PingRead : IRead
    {
        private readonly Stopwatch sinceSent = new Stopwatch();
        private readonly Client client;

        public PingRead(Client client) => this.client = client;

        public TaskCompletionSource<ServerClock> Clock { get; } = new TaskCompletionSource<ServerClock>();

        public Json Request(long id)
        {
            sinceSent.Restart();
            return new Json { ["type"] = "ping", ["id"] = id };
        }

        public bool Take(object message) =>
            message is Pong pong && Clock.TrySetResult(new ServerClock(sinceSent.Elapsed, pong, client.Welcome!.TickRate));

        public void Fail(OrreryException error) => Clock.TrySetException(error);
    }

    /// <summary>Which part of a zone a subscription shows, and how many bytes it may take.</summary>
    public sealed class Interest
    {
        /// <summary>Leaves out the ships that are more metres away, except for the pilot's own and their contacts.</summary>
        public double? Radius { get; set; }

        /// <summary>The point [x, y] from which distances count, in place of the pilot's ship.</summary>
        public double[]? Centre { get; set; }

        /// <summary>In bytes a second. The default is 32,000, and 0 stands for no limit.</summary>
        public long? Budget { get; set; }
    }

    /// <summary>Follows a topic, through reconnections, until it is disposed of.</summary>
    public sealed class Subscription : IRead, IDisposable
    {
        private readonly Client client;
        private readonly Interest interest;
        private Topic topic;
        /// <summary>The parts of a view that have come so far, joined into one.</summary>
        private View? partialView;

        internal Subscription(Client client, Topic topic, Interest interest)
        {
            this.client = client;
            this.topic = topic;
            this.interest = interest;
        }

        /// <summary>Gives each whole view. The first one after a reconnection is a snapshot.</summary>
        public event Action<View>? ViewReceived;

        /// <summary>Gives each page of the event log. None is missed or repeated through a reconnection.</summary>
        public event Action<Events>? EventsReceived;

        /// <summary>Gives why the subscription has ended, or null if it has been disposed of.</summary>
        public event Action<OrreryException?>? Ended;

        public long Id { get; internal set; }

        public void Dispose()
        {
            if (client.Unsubscribe(Id)) Ended?.Invoke(null);
        }

        Json IRead.Request(long id)
        {
            partialView = null;
            var message = new Json { ["type"] = "subscribe", ["id"] = id, ["topic"] = topic.ToJson() };
            if (interest.Radius is double radius) message["radius"] = radius;
            if (interest.Centre is double[] centre) message["centre"] = Json.List(centre.Select(metres => (Json)metres));
            if (interest.Budget is long budget) message["budget"] = budget;
            return message;
        }

        bool IRead.Take(object message)
        {
            if (message is EventsCame came)
            {
                topic = new EventsTopic { Cursor = came.Page.Cursor };
                EventsReceived?.Invoke(came.Page);
            }
            else if (message is View part)
            {
                var view = partialView == null || part.Snapshot ? part : Join(partialView, part);
                partialView = view.More ? view : null;
                if (!view.More) ViewReceived?.Invoke(view);
            }
            return false;
        }

        void IRead.Fail(OrreryException error) => Ended?.Invoke(error);

        private static View Join(View first, View next)
        {
            first.Removed.AddRange(next.Removed);
            first.Removals.AddRange(next.Removals);
            first.Changed.AddRange(next.Changed);
            first.Effects.AddRange(next.Effects);
            first.More = next.More;
            return first;
        }
    }
}
