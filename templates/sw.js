self.config = {{ config|safe }};
importScripts("{% static 'js/offline/service-worker.js' %}?release={{ release }}");
